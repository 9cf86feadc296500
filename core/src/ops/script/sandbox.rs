//! QuickJS on a thread of its own. It is given no module loader and no library, so JSON is its only way out.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Module, Object, Persistent, Promise, Runtime, Value, qjs};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::messages::{Ending, LOG_CHARS, MEMORY_MB, Message, Thrown};
use crate::error::{Error, Result};
use crate::model::clip;

const PRELUDE: &str = include_str!("../../../js/script/prelude.js");
const SCRIPT_STACK: usize = 2 << 20;
/// QuickJS checks its stack only now and then, so the thread has room to spare.
const THREAD_STACK: usize = 4 * SCRIPT_STACK;

/// A running script. Dropping it ends the script.
pub(super) struct Sandbox {
    messages: UnboundedReceiver<Message>,
    answers: mpsc::Sender<String>,
}

impl Sandbox {
    pub fn start(code: String) -> Result<Self> {
        let ((outbox, messages), (answers, inbox)) = (unbounded_channel(), mpsc::channel());
        let work = move || run(&code, &outbox, &inbox).map(|ending| outbox.send(Message::End(ending)).ok());
        let thread = thread::Builder::new().name("surehand-script".into()).stack_size(THREAD_STACK);
        thread.spawn(work).map_err(|_| Error::internal())?;
        Ok(Self { messages, answers })
    }

    pub async fn next(&mut self) -> Result<Message> {
        self.messages.recv().await.ok_or_else(Error::internal)
    }

    /// Answers the last call, with the JSON that the prelude reads.
    pub fn answer(&self, json: String) {
        // A script that has ended says so in its next message.
        let _ = self.answers.send(json);
    }
}

type Outbox = UnboundedSender<Message>;
/// The promises that were rejected and have no handler so far.
type Rejections = Rc<RefCell<Vec<Persistent<Promise<'static>>>>>;

/// `None` if QuickJS could not be started.
fn run(code: &str, outbox: &Outbox, inbox: &mpsc::Receiver<String>) -> Option<Ending> {
    let runtime = Runtime::new().ok()?;
    runtime.set_memory_limit(MEMORY_MB << 20);
    runtime.set_max_stack_size(SCRIPT_STACK);
    let context = Context::full(&runtime).ok()?;
    interrupt_when_abandoned(&context, outbox.clone());
    let rejections = track_rejections(&runtime);
    let ending = context.with(|js| {
        let prelude = load_prelude(&js, outbox.clone()).ok()?;
        let script = Interpreter { js: js.clone(), prelude, rejections: &rejections };
        Some(script.run(code, outbox, inbox).unwrap_or_else(|_| script.ending_by(js.catch())))
    });
    // They must not outlive the runtime.
    rejections.take();
    ending
}

#[expect(unsafe_code, reason = "the safe setter needs the lock that the running script holds")]
fn interrupt_when_abandoned(context: &Context, outbox: Outbox) {
    let runtime = context.get_runtime_ptr();
    context.runtime().set_interrupt_handler(Some(Box::new(move || {
        let is_abandoned = outbox.is_closed();
        if is_abandoned {
            // `new Promise` catches even an interrupt, so a loop of those would go on. With no stack, none can begin.
            // SAFETY: the runtime is alive, and calls this on its own thread. The call only sets two numbers.
            unsafe { qjs::JS_SetMaxStackSize(runtime, 1) };
        }
        is_abandoned
    })));
}

fn track_rejections(runtime: &Runtime) -> Rejections {
    let rejections = Rejections::default();
    let unhandled = Rc::clone(&rejections);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |js, promise, _, is_handled| {
        let Some(promise) = promise.into_promise().map(|promise| Persistent::save(&js, promise)) else { return };
        let mut unhandled = unhandled.borrow_mut();
        match is_handled {
            true => unhandled.retain(|other| *other != promise),
            false => unhandled.push(promise),
        }
    })));
    rejections
}

fn load_prelude<'js>(js: &Ctx<'js>, outbox: Outbox) -> rquickjs::Result<Object<'js>> {
    let written = Cell::new(0);
    let write_log = move |line: String| {
        let Some(room) = LOG_CHARS.checked_sub(written.get()) else { return };
        let length = line.chars().count() + 1;
        written.set(written.get() + length);
        let line = if length > room { format!("{}\n… the log is full", clip(&line, room)) } else { line };
        let _ = outbox.send(Message::Log(line));
    };
    let (module, _) = Module::declare(js.clone(), "prelude", PRELUDE)?.eval()?;
    module.get::<_, Function<'js>>("prelude")?.call((Function::new(js.clone(), write_log)?,))
}

fn compile<'js>(js: &Ctx<'js>, code: &str) -> rquickjs::Result<Function<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some("script".into()));
    // The code begins on the first line, so that an error has the line that its author sees.
    js.eval_with_options(format!("(async function () {{{code}\n}})"), options)
}

struct Interpreter<'a, 'js> {
    js: Ctx<'js>,
    prelude: Object<'js>,
    rejections: &'a Rejections,
}

impl<'js> Interpreter<'_, 'js> {
    /// Runs the script as far as it can go, has its next call answered, and so on. An `Err` leaves an exception.
    fn run(&self, code: &str, outbox: &Outbox, inbox: &mpsc::Receiver<String>) -> rquickjs::Result<Ending> {
        self.function("start")?.call::<_, ()>((compile(&self.js, code)?,))?;
        loop {
            if let Err(error) = self.js.drain_jobs() {
                return Ok(self.ending_by(error.into_value(&self.js)?));
            }
            // A failure that nothing awaits also stops the script before its next step.
            let unhandled = self.rejections.borrow().first().cloned();
            if let Some(promise) = unhandled {
                promise.restore(&self.js)?.finish::<()>()?;
            }
            let Some(call) = self.function("nextCall")?.call::<_, Option<String>>(())? else {
                let value: Option<String> = self.function("returned")?.call(())?;
                return Ok(value.map_or(Ending::Stuck, Ending::Returned));
            };
            let sent = serde_json::from_str(&call).ok().and_then(|call| outbox.send(Message::Call(call)).ok());
            match sent.and_then(|()| inbox.recv().ok()) {
                Some(answer) => self.function("answer")?.call::<_, ()>((answer,))?,
                None => return Ok(Ending::Stuck),
            }
        }
    }

    fn function(&self, name: &str) -> rquickjs::Result<Function<'js>> {
        self.prelude.get(name)
    }

    fn ending_by(&self, thrown: Value<'js>) -> Ending {
        // With no memory left even for an error, QuickJS throws null. Its errors have no codes.
        match thrown.as_exception().and_then(|error| error.message()).as_deref() {
            Some("out of memory") => return Ending::OutOfMemory,
            Some("Maximum call stack size exceeded") => return Ending::OutOfStack,
            None if thrown.is_null() => return Ending::OutOfMemory,
            _ => {}
        }
        let described = self.function("describe").and_then(|describe| describe.call::<_, String>((thrown,)));
        let unprintable = Thrown { text: "a value that cannot be printed".into(), line: None, step: None };
        Ending::Threw(described.ok().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or(unprintable))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_script_ends_whatever_it_catches() {
        for code in [
            "for (;;) try { for (;;); } catch {}",
            "for (;;) try { new Promise(() => { for (;;); }); } catch {}",
            "for (;;) await 0",
            "/(a+)+$/.test('a'.repeat(99) + '!')",
        ] {
            let ((outbox, mut messages), (_answers, inbox)) = (unbounded_channel(), mpsc::channel());
            let work = move || run(&format!("log('begun'); {code}"), &outbox, &inbox);
            let script = thread::Builder::new().stack_size(THREAD_STACK).spawn(work).unwrap();
            assert!(matches!(messages.blocking_recv(), Some(Message::Log(_))), "{code}");
            drop(messages);
            assert!(!matches!(script.join().unwrap(), Some(Ending::Returned(_))), "{code}");
        }
    }
}

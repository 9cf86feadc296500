//! Lets a session into a browser that is not all its own, and shows it a browser with nothing in it but its own tabs.

mod commands;
mod switchboard;

use tokio::sync::mpsc;

use switchboard::{Switchboard, TenantId};

use crate::driver::cdp::{INCOMING_BACKLOG, Transport};

/// Commands of surehand's own, which a hub and the extension know and no browser does.
pub(crate) const LIST_USERS_TABS: &str = "Surehand.listUsersTabs";
pub(crate) const TAKE_TAB: &str = "Surehand.takeTab";
pub(crate) const RELEASE_TAB: &str = "Surehand.releaseTab";

/// Whose browser it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Landlord {
    /// Each session makes a browser context, and has all that is in it.
    Surehand,
    /// A session has the tabs that it opens or takes, and those that they open.
    #[cfg_attr(not(feature = "attach"), allow(dead_code))]
    User,
}

struct Arrival {
    commands: mpsc::UnboundedReceiver<Vec<u8>>,
    inbox: mpsc::Sender<Vec<u8>>,
}

/// It lets go of the browser once this is dropped and every session has left.
pub(crate) struct Hub(mpsc::UnboundedSender<Arrival>);

impl Hub {
    pub fn over(browser: Transport, landlord: Landlord) -> Self {
        let (hub, arrivals) = mpsc::unbounded_channel();
        tokio::spawn(run(Switchboard::new(browser.outgoing, landlord), browser.incoming, arrivals));
        Self(hub)
    }

    /// A way in for one more session, which leaves by `Browser.close`.
    pub fn lodge(&self) -> Transport {
        let ((outgoing, commands), (inbox, incoming)) = (mpsc::unbounded_channel(), mpsc::channel(INCOMING_BACKLOG));
        let _ = self.0.send(Arrival { commands, inbox });
        Transport { outgoing, incoming }
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_closed()
    }
}

async fn run(
    mut board: Switchboard,
    mut browser: mpsc::Receiver<Vec<u8>>,
    mut arrivals: mpsc::UnboundedReceiver<Arrival>,
) {
    let (speaker, mut said) = mpsc::unbounded_channel();
    let mut is_open = true;
    while is_open || board.has_tenants() {
        tokio::select! {
            message = browser.recv() => match message {
                Some(message) => board.hear_browser(message),
                None => return,
            },
            Some((tenant, message)) = said.recv() => match message {
                Some(message) => board.hear_tenant(tenant, message),
                None => board.evict(tenant),
            },
            arrival = arrivals.recv(), if is_open => match arrival {
                Some(Arrival { commands, inbox }) => drop(tokio::spawn(pass_on(board.admit(inbox), commands, speaker.clone()))),
                None => is_open = false,
            },
        }
        board.deliver().await;
    }
}

async fn pass_on(
    tenant: TenantId,
    mut commands: mpsc::UnboundedReceiver<Vec<u8>>,
    speaker: mpsc::UnboundedSender<(TenantId, Option<Vec<u8>>)>,
) {
    while let Some(command) = commands.recv().await {
        let _ = speaker.send((tenant, Some(command)));
    }
    let _ = speaker.send((tenant, None));
}

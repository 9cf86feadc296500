//! Shares one CDP connection among sessions. Each is a client of the hub, and sees only its own tabs.

mod commands;
mod router;

pub(crate) use commands::{LIST_USERS_TABS, RELEASE_TAB, TAKE_TAB};
use futures_util::stream::{self, SelectAll, StreamExt};
pub(crate) use router::BrowserOwner;
use tokio::sync::mpsc;

use router::Router;

use crate::driver::cdp::{INCOMING_BACKLOG, Transport};

struct NewClient {
    commands: mpsc::UnboundedReceiver<Vec<u8>>,
    inbox: mpsc::Sender<Vec<u8>>,
}

/// It disconnects from the browser once it is dropped and every client has left.
pub(crate) struct Hub(mpsc::UnboundedSender<NewClient>);

impl Hub {
    pub fn new(browser: Transport, owner: BrowserOwner) -> Self {
        let (hub, new_clients) = mpsc::unbounded_channel();
        tokio::spawn(run(Router::new(browser.outgoing, owner), browser.incoming, new_clients));
        Self(hub)
    }

    /// Connects one more client, which leaves by sending `Browser.close`.
    pub fn connect(&self) -> Transport {
        let ((outgoing, commands), (inbox, incoming)) = (mpsc::unbounded_channel(), mpsc::channel(INCOMING_BACKLOG));
        let _ = self.0.send(NewClient { commands, inbox });
        Transport { outgoing, incoming }
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_closed()
    }
}

async fn run(
    mut router: Router,
    mut browser: mpsc::Receiver<Vec<u8>>,
    mut new_clients: mpsc::UnboundedReceiver<NewClient>,
) {
    let mut from_clients = SelectAll::new();
    let mut is_open = true;
    while is_open || !router.clients.is_empty() {
        tokio::select! {
            message = browser.recv() => match message {
                Some(message) => router.on_browser_message(message),
                None => return,
            },
            Some((client, message)) = from_clients.next() => match message {
                Some(message) => router.on_client_message(client, message),
                None => router.disconnect(client),
            },
            new_client = new_clients.recv(), if is_open => match new_client {
                Some(NewClient { mut commands, inbox }) => {
                    let id = router.add_client(inbox);
                    // The last item, `None`, says that the client has disconnected.
                    let messages = stream::poll_fn(move |task| commands.poll_recv(task)).map(Some).chain(stream::iter([None]));
                    from_clients.push(messages.map(move |message| (id, message)));
                }
                None => is_open = false,
            },
        }
        router.flush().await;
    }
}

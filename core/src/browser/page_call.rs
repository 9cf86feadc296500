//! Typed calls to the injected script.
//!
//! Each is declared with [`page_calls!`] beside the code that makes it. `js/generated/page-api.json` is written from
//! those declarations, and the type checker holds the script to it.

use std::future::IntoFuture;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::{Document, Handle};
use super::remote_object::describe_value;
use crate::error::{Error, ErrorCode, Result};
use crate::model::parse_lenient;
use crate::operation::BoxFuture;

/// Await it. If the document goes meanwhile, the error is `protocol`.
#[must_use]
pub(crate) struct PageCall<T> {
    pub document: Document,
    name: &'static str,
    arguments: Value,
    /// The element that it is called on, and what to say if that has gone.
    element: Option<(Handle, Error)>,
    is_by_user: bool,
    result: PhantomData<fn() -> T>,
}

impl Document {
    pub fn page_call<T>(&self, name: &'static str, arguments: Value) -> PageCall<T> {
        PageCall { document: self.clone(), name, arguments, element: None, is_by_user: false, result: PhantomData }
    }
}

impl<T> PageCall<T> {
    pub fn on_element(self, handle: Handle, gone: Error) -> Self {
        Self { element: Some((handle, gone)), ..self }
    }

    /// For what the browser allows only after a user's gesture.
    pub fn by_user(self) -> Self {
        Self { is_by_user: true, ..self }
    }

    /// Queues it, for an answer that does not matter.
    pub fn send(self) {
        self.document.send(self.document.method(self.name, &self.arguments, None));
    }
}

impl<T: DeserializeOwned> PageCall<T> {
    /// Makes the call, which may be made again.
    pub async fn run(&self) -> Result<T> {
        let mut command = self.document.method(self.name, &self.arguments, self.element.as_ref().map(|it| it.0));
        command.user_gesture = self.is_by_user.then_some(true);
        let answer = self.document.call(command).await?;
        let failure =
            |why| Error::new(ErrorCode::Unsupported, format!("the page could not be asked to {}: {why}", self.name));
        let json = answer["result"]["value"].as_str().filter(|_| answer.get("exceptionDetails").is_none());
        let json = json.ok_or_else(|| failure(describe_value(&answer["exceptionDetails"]["exception"])))?;
        // The result comes in a list, since a bare null says that the element has gone.
        match parse_lenient::<Option<(T,)>>(json).map_err(|error| failure(error.to_string()))? {
            Some((result,)) => Ok(result),
            None => Err(self.element.clone().map_or_else(Error::internal, |(_, gone)| gone)),
        }
    }
}

impl<T: DeserializeOwned + 'static> IntoFuture for PageCall<T> {
    type Output = Result<T>;
    type IntoFuture = BoxFuture<'static, Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.run().await })
    }
}

/// Declares methods of the injected script, on a `Document` or an `Element`. There each has its name in camel case.
macro_rules! page_calls {
    ($receiver:ident: $($(#[$doc:meta])* $vis:vis fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {
        impl $receiver {$(
            $(#[$doc])*
            $vis fn $name(&self, $($argument: $type),*) -> $crate::browser::PageCall<$result> {
                self.page_call(stringify!($name), ::serde_json::json!([$($argument),*]))
            }
        )+}
        $(#[cfg(test)]
        inventory::submit!($crate::browser::page_api::Method {
            receiver: stringify!($receiver),
            name: stringify!($name),
            arguments: &[$((stringify!($argument), ::schemars::SchemaGenerator::subschema_for::<$type>)),*],
            result: ::schemars::SchemaGenerator::subschema_for::<$result>,
        });)+
    };
}
pub(crate) use page_calls;

//! Declares CDP commands, and the objects that they carry.

use serde::Serialize;

/// The parameters of a CDP method.
pub(crate) trait Command: Serialize {
    const METHOD: &str;
}

/// `Name(required fields) { optional fields };` declares a struct, and a `new` that takes the required ones.
macro_rules! objects {
    ($(
        $(#[$attribute:meta])*
        $name:ident($($(#[$required_attribute:meta])* $required:ident: $required_type:ty),*)
        $({ $($(#[$optional_attribute:meta])* $optional:ident: $optional_type:ty),* $(,)? })?;
    )*) => {$(
        // A build without some feature sends fewer commands.
        #[allow(dead_code)]
        #[derive(serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        $(#[$attribute])*
        #[serde(rename_all = "camelCase")]
        pub(crate) struct $name {
            $($(#[$required_attribute])* pub $required: $required_type,)*
            $($(
                #[serde(skip_serializing_if = "Option::is_none")]
                $(#[$optional_attribute])*
                pub $optional: Option<$optional_type>,
            )*)?
        }

        #[allow(dead_code)]
        impl $name {
            pub fn new($($required: impl Into<$required_type>),*) -> Self {
                Self { $($required: $required.into(),)* $($($optional: None,)*)? }
            }
        }
    )*};
}
pub(crate) use objects;

/// The same for commands, each after the name of its method.
macro_rules! commands {
    ($($method:expr => $(#[$attribute:meta])* $name:ident $required:tt $({ $($optional:tt)* })?;)*) => {$(
        $crate::driver::cdp::objects!($(#[$attribute])* $name $required $({ $($optional)* })?;);

        impl $crate::driver::cdp::Command for $name {
            const METHOD: &str = $method;
        }

        #[cfg(test)]
        inventory::submit!($crate::driver::cdp::Declared::of::<$name>());
    )*};
}
pub(crate) use commands;

/// The values of a parameter that is one of a few strings.
macro_rules! choices {
    ($($name:ident in $case:literal: $($value:ident)|+;)*) => {$(
        // The names are the protocol's.
        #[allow(clippy::enum_variant_names)]
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = $case)]
        pub(crate) enum $name {
            $($value),+
        }
    )*};
}
pub(crate) use choices;

//! The typed Python layer.

use serde_json::Value;

use super::catalogue::{Catalogue, Definition, Event, Field, Operation, Presence, Shape, Type, typed_name};
use super::{File, NOTICE, each, joined, shapes, wrap};
use crate::tools::python_tool;

const IMPORTS: &str = "\
from __future__ import annotations
import builtins
import dataclasses
import os
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union, overload";

const PACKAGE_DOC: &str = r#"Hands for AI agents in a real browser, and proof that each action worked.

```python
with surehand.Session() as session:
    session.goto("http://localhost:8000/admin/")
    outcome = session.click("Log in", expect_text="Site administration")
    print(outcome.verify)
```
"#;

/// These records have methods, which `_records.py` gives them.
const WITH_METHODS: [&str; 3] = ["Image", "ToolResult", "Verify"];

const PATH: &str = "str | os.PathLike[str]";

/// Which way a value goes. What is given may be of any type that will do.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Given,
    Returned,
}

pub fn files(catalogue: &Catalogue) -> Vec<File> {
    let file = |path, doc: &str, code: String| File {
        path,
        text: format!("# {NOTICE}\n\"\"\"{doc}\"\"\"\n\n{code}"),
        // A module imports all that it might need, and ruff takes out the rest.
        formatters: ["check --quiet --select F401,I --fix-only", "format"]
            .map(|task| python_tool("ruff", &format!("{task} --stdin-filename {path}")))
            .into(),
    };
    let module = |path, doc, code: String| file(path, doc, format!("{IMPORTS}\n{code}"));
    let table = format!("SHAPES: dict[str, Any] = {}", literal(&shapes::table(catalogue)));
    vec![
        file("bindings-python/python/surehand/__init__.py", PACKAGE_DOC, package(catalogue)),
        module("bindings-python/python/surehand/types.py", "The values that calls take and return.", types(catalogue)),
        module("bindings-python/python/surehand/errors.py", "A class for each error code.", errors(catalogue)),
        module("bindings-python/python/surehand/_methods.py", "A method for each operation.", methods(catalogue)),
        module("bindings-python/python/surehand/_shapes.py", "What `_wire` checks and converts by.", table),
    ]
}

/// Type checkers follow only a list that is written out.
fn package(catalogue: &Catalogue) -> String {
    let types: Vec<_> = catalogue.typed_definitions().map(|it| typed_name(&it.name).to_owned()).collect();
    let errors: Vec<_> = catalogue.error_classes().map(|(class, _)| class).collect();
    let by_hand =
        ["AsyncSession", "AsyncWatch", "Browser", "Outcome", "Session", "SurehandError", "Watch"].map(String::from);
    // A star import must not hide the builtin, which is its base.
    let starred = by_hand.iter().chain(&errors).chain(&types).filter(|name| *name != "TimeoutError");
    format!(
        "from ._async_session import AsyncSession\nfrom ._browser import Browser\nfrom ._failure import SurehandError\nfrom ._native import VERSION\n\
         from ._outcome import Outcome\nfrom ._session import Session\nfrom ._watch import AsyncWatch, Watch\nfrom .errors import {}\nfrom .types import {}\n\n\
         __version__ = VERSION\n__all__ = [{}]\n",
        errors.join(", ").replace("TimeoutError", "TimeoutError as TimeoutError"),
        types.join(", "),
        joined(starred, ", ", |name| format!("{name:?}"))
    )
}

fn types(catalogue: &Catalogue) -> String {
    let mut definitions: Vec<_> = catalogue.typed_definitions().collect();
    // An alias is evaluated at once, so what it names must come before it.
    definitions.sort_by_key(|definition| (matches!(definition.shape, Shape::Union(_)), &definition.name));
    let names = joined(&definitions, ", ", |definition| format!("{:?}", typed_name(&definition.name)));
    let bases = joined(WITH_METHODS, ", ", |name| format!("{name}Methods"));
    format!(
        "from ._records import Record, {bases}\n\n__all__ = [{names}]\n\n{}",
        each(&definitions, |it| definition(it))
    )
}

fn definition(Definition { name, doc, shape, is_returned, .. }: &Definition) -> String {
    let name = typed_name(name);
    match shape {
        Shape::Words(words) => {
            let meanings = each(words, |it| format!("\n- `{}`: {}", it.word, it.doc));
            let words = joined(words, ", ", |it| format!("{:?}", it.word));
            format!("{name} = Literal[{words}]\n{}\n", docstring(&format!("{doc}\n{meanings}"), 0))
        }
        Shape::Union(forms) => {
            // Python 3.9 evaluates it, and has no `|` for types.
            let forms = joined(forms, ", ", |form| {
                kind(form, Way::Given).replace(PATH, &format!("Union[{}]", PATH.replace(" |", ",")))
            });
            format!("{name} = Union[{forms}]\n{}\n", docstring(doc, 0))
        }
        Shape::Record(fields) if *is_returned => dataclass(name, doc, fields),
        Shape::Record(fields) => typed_dict(name, doc, fields),
    }
}

fn dataclass(name: &str, doc: &str, fields: &[Field]) -> String {
    let attribute = |field: &Field| {
        let rest = match &field.presence {
            Presence::Required => String::new(),
            Presence::Optional => " | None = None".into(),
            Presence::Default(Value::Array(_)) => " = dataclasses.field(default_factory=list)".into(),
            Presence::Default(Value::Object(_)) => " = dataclasses.field(default_factory=dict)".into(),
            Presence::Default(value) => format!(" = {}", literal(value)),
        };
        format!("    {}: {}{rest}\n{}", field.name, kind(&field.kind, Way::Returned), docstring(&field.doc, 1))
    };
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_required());
    let base = if WITH_METHODS.contains(&name) { format!("{name}Methods") } else { "Record".into() };
    format!(
        "@dataclasses.dataclass(frozen=True, repr=False)\nclass {name}({base}):\n{}\n{}\n",
        docstring(doc, 1),
        each(required.into_iter().chain(optional), attribute)
    )
}

/// Python 3.9 has no `NotRequired`, so the required keys are in a class of their own.
fn typed_dict(name: &str, doc: &str, fields: &[Field]) -> String {
    let key = |it: &Field| format!("    {}: {}\n{}", it.name, kind(&it.kind, Way::Given), docstring(&it.doc, 1));
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_required());
    let (first, base) = match required.is_empty() {
        true => (String::new(), "TypedDict".to_owned()),
        false => (format!("class _{name}(TypedDict):\n{}\n", each(required, key)), format!("_{name}")),
    };
    format!("{first}class {name}({base}, total=False):\n{}\n{}\n", docstring(doc, 1), each(optional, key))
}

fn errors(catalogue: &Catalogue) -> String {
    let classes = each(catalogue.error_classes(), |(class, code)| {
        let builtin = match code.word.as_str() {
            "invalid_request" => ", ValueError",
            "timeout" => ", builtins.TimeoutError",
            _ => "",
        };
        format!("class {class}(SurehandError{builtin}):\n{}\n    code = {:?}\n\n", docstring(&code.doc, 1), code.word)
    });
    let names = each(catalogue.error_classes(), |(class, _)| format!("{class:?}, "));
    format!("from ._failure import SurehandError\n\n__all__ = [\"SurehandError\", {names}]\n\n{classes}")
}

fn methods(catalogue: &Catalogue) -> String {
    let on = |method: &str, doc: &str| {
        let overload = |event: &Event| {
            let handler = format!("Callable[[{}], object]", kind(&event.data, Way::Returned));
            let signature = format!("def {method}(self, event: Literal[{:?}], handler: {handler})", event.name);
            format!("    @overload\n    {signature} -> None: ...\n")
        };
        format!(
            "{}    def {method}(self, event: str, handler: Callable[[Any], object]) -> None:\n{}        \
             self._{method}(event, handler)\n\n",
            each(&catalogue.events, overload),
            docstring(doc, 2)
        )
    };
    let subscriptions = [
        on("on", "Calls `handler`, a plain or an async function, with the data of each such event from now on."),
        on("once", "Calls `handler` with the data of the next such event."),
    ];
    let options = format!(
        "    def __init__(self, *, {}) -> None:\n{}        self._open(locals())\n\n",
        joined(&catalogue.config, ", ", parameter),
        docstring(
            &with_arguments("Makes a session. Its browser starts when it is first needed.", &catalogue.config),
            2
        )
    );
    let class = |name: &str, is_async: bool| {
        let signature = "def _request(self, name: str, arguments: dict[str, Any]) -> Outcome[Any]: ...";
        let request = format!("    @abstractmethod\n    {}{signature}\n\n", if is_async { "async " } else { "" });
        let methods = each(&catalogue.operations, |it| method(it, &catalogue.arguments(it), is_async));
        format!("class {name}(_Common):\n{request}{methods}")
    };
    format!(
        "from ._base import Base\nfrom ._outcome import Outcome\nfrom .types import {}\n\n\
         class _Common(Base):\n{options}{}{}{}",
        joined(catalogue.typed_definitions(), ", ", |it| typed_name(&it.name).into()),
        subscriptions.concat(),
        class("Methods", false),
        class("AsyncMethods", true)
    )
}

fn method(Operation { name, doc, data, .. }: &Operation, arguments: &[Field], is_async: bool) -> String {
    let (required, optional): (Vec<_>, Vec<_>) = arguments.iter().partition(|field| field.is_required());
    let (is_async, awaited) = if is_async { ("async ", "await ") } else { ("", "") };
    format!(
        "    {is_async}def {name}(self, {}*, {}) -> Outcome[{}]:\n{}        \
         return {awaited}self._request({name:?}, locals())\n\n",
        each(required, |field| parameter(field) + ", "),
        joined(optional, ", ", parameter),
        kind(data, Way::Returned),
        docstring(&with_arguments(doc, arguments), 2)
    )
}

fn parameter(field: &Field) -> String {
    let rest = match &field.presence {
        Presence::Required => String::new(),
        Presence::Optional | Presence::Default(Value::Array(_) | Value::Object(_)) => " | None = None".into(),
        Presence::Default(value) => format!(" = {}", literal(value)),
    };
    format!("{}: {}{rest}", field.name, kind(&field.kind, Way::Given))
}

fn kind(of: &Type, way: Way) -> String {
    match (of, way) {
        (Type::Null, _) => "None".into(),
        (Type::Any, _) => "Any".into(),
        (Type::Bool, _) => "bool".into(),
        (Type::Count, _) => "int".into(),
        (Type::Number, _) => "float".into(),
        (Type::Text, _) | (Type::Path, Way::Returned) => "str".into(),
        (Type::Path, Way::Given) => PATH.into(),
        // A field may be called `bytes` too.
        (Type::Bytes, _) => "builtins.bytes".into(),
        (Type::List(item), Way::Given) => format!("Sequence[{}]", kind(item, way)),
        (Type::List(item), Way::Returned) => format!("list[{}]", kind(item, way)),
        (Type::Map(value), Way::Given) => format!("Mapping[str, {}]", kind(value, way)),
        (Type::Map(value), Way::Returned) => format!("dict[str, {}]", kind(value, way)),
        (Type::Named(name), _) => typed_name(name).into(),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Array(items) => format!("[{}]", joined(items, ", ", literal)),
        Value::Object(fields) => {
            format!("{{{}}}", joined(fields, ", ", |(key, it)| format!("{key:?}: {}", literal(it))))
        }
        Value::Number(_) | Value::String(_) => value.to_string(),
    }
}

fn with_arguments(doc: &str, arguments: &[Field]) -> String {
    format!("{doc}\n\nArgs:{}", each(arguments, |field| format!("\n    {}: {}", field.name, field.doc)))
}

/// A line that is indented or is an item of a list goes on further in.
fn docstring(text: &str, depth: usize) -> String {
    let indent = "    ".repeat(depth);
    let wrapped = |line: &str| {
        let further = if line.starts_with([' ', '-']) { "        " } else { "" };
        wrap(line, 112 - indent.len() - further.len()).join(&format!("\n{indent}{further}"))
    };
    let text = joined(text.replace('\\', "\\\\").lines(), &format!("\n{indent}"), wrapped);
    let end = if text.contains('\n') || text.ends_with('"') { format!("\n{indent}") } else { String::new() };
    format!("{indent}\"\"\"{text}{end}\"\"\"\n")
}

//! The table of methods in docs/attributes.md.

use super::{GROUPS, JavaMethod};

pub(crate) fn methods() -> String {
    let mut text =
        "\n## Hands-on methods\n\nWhat `method` can be in a `call` step; see [the hands-on client](hands-on.md). \
        Bold arguments are needed, except that `to`, `from` and `message` default to the latest fitting variable. \
        `…` stands for a type, as in `setIntProperty`. What follows a name in brackets only tells its forms apart.\n"
            .to_owned();
    for (heading, methods) in GROUPS {
        text += &format!("\n### {heading}\n\n| Method | On | Arguments | Meaning |\n|---|---|---|---|\n");
        text.extend(methods.iter().map(row));
    }
    text
}

fn row(method: &JavaMethod) -> String {
    let on: Vec<_> = method.on.iter().map(|class| class.java_name().trim_end_matches("<?>")).collect();
    let arguments = method.arguments.iter().map(|argument| {
        let bold = if argument.required { "**" } else { "" };
        format!("{bold}`{}`{bold}", argument.name)
    });
    let types: Vec<_> = method.types.iter().map(|value_type| format!("`{}`", value_type.java_name())).collect();
    let types = if types.is_empty() { String::new() } else { format!(" Types: {}.", types.join(", ")) };
    let (JavaMethod { label, help, rule, .. }, arguments) = (method, arguments.collect::<Vec<_>>().join(", "));
    format!("| `{label}` | {} | {arguments} | {help}{types} ({rule}) |\n", on.join(", "))
}

//! The `args` in the JavaScript object dump that follows `Using MCP server command:`.

use crate::model::{Launch, cause::pattern};

#[derive(Default)]
pub struct Arguments {
    is_in_list: bool,
    count: usize,
}

impl Arguments {
    /// Node shows no more of an array.
    const MOST: usize = 100;

    /// Adds those on one line of the dump to the command.
    pub fn read(&mut self, line: &str, launch: &mut Launch) {
        let token = pattern!(
            r#"\bargs: \[|\[length\]|\]"#,
            r#"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`"#,
        );
        for token in token.find_iter(line).map(|token| token.as_str()) {
            if !token.starts_with(['\'', '"', '`']) {
                self.is_in_list = token.starts_with("args");
            } else if self.is_in_list && self.count < Self::MOST {
                self.count += 1;
                launch.push(
                    &pattern!(r#"\\([\\'"`])"#).replace_all(&token[1..token.len() - 1], "$1"),
                );
            }
        }
    }
}

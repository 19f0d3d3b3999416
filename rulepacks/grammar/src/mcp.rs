use rules_sdk::{Class, Command, Finding, matches_any};

/// A call to an MCP tool.
pub struct McpTool<'a> {
    tool: &'a str,
    server_words: Vec<String>,
    tool_words: Vec<String>,
    /// What guard makes of the tool's name, or what the user's config says instead.
    pub class: Class,
}

impl<'a> McpTool<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        let (server, tool) = command.mcp()?;
        let class = command
            .effects()
            .next()
            .map_or(Class::Unknown, |effect| effect.class());
        Some(Self {
            tool,
            server_words: words(server),
            tool_words: words(tool),
            class,
        })
    }

    /// Whether a word of the tool's own name is in the list.
    pub fn says(&self, list: &[&str]) -> bool {
        self.tool_words.iter().any(|word| matches_any(list, word))
    }

    /// Whether a word of the server's name or the tool's is in the list.
    pub fn concerns(&self, list: &[&str]) -> bool {
        self.says(list) || self.server_words.iter().any(|word| matches_any(list, word))
    }

    /// Objects to the call if the condition holds, with the tool as the subject.
    pub fn finding_when(&self, condition: bool) -> Option<Finding> {
        if !condition {
            return None;
        }
        Some(Finding::about(self.tool))
    }
}

/// The lower-case words of a name in snake, kebab or camel case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_ascii_lowercase();
        if letter.is_ascii_alphanumeric() {
            spaced.push(letter.to_ascii_lowercase());
        } else {
            spaced.push(' ');
        }
    }
    spaced.split_ascii_whitespace().map(str::to_owned).collect()
}

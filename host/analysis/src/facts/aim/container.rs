//! The variables that Docker or Compose gives to a command in a container.

use std::rc::Rc;

use serde_json::Value;

use super::files::parse_yaml;
use super::setting::Setting;

/// Compose takes the first of these that exists.
const COMPOSE_FILES: &[&str] = &[
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
];

impl Setting<'_> {
    /// As the texts of env files, in the order in which they win.
    pub fn container_variables(&self) -> Vec<Rc<str>> {
        if !self.program().starts_with("docker") {
            return Vec::new();
        }
        // The walk has the values that are spelled out. `-e NAME` and `-e NAME=$NAME` pass on Docker's own.
        let mut lines = Vec::new();
        for setting in self.args().values("-e --env") {
            let name = setting.split('=').next().unwrap_or(setting);
            lines.extend(self.var(name).map(|value| format!("{name}={value}")));
        }
        let mut texts: Vec<Rc<str>> = vec![lines.join("\n").into()];
        texts.extend(self.variables_from_files());
        texts
    }

    fn variables_from_files(&self) -> Vec<Rc<str>> {
        let own_files = self.env_file_options();
        if self.program() == "docker" && !self.has_word("compose") {
            return self.texts_of(&own_files);
        }
        let Some(service) = self.compose_service() else {
            return Vec::new();
        };

        // Compose's own env file only fills in the `${NAME}` of its settings.
        let mut variables = self.variables();
        if own_files.is_empty() {
            variables.fill_from(&Vec::from_iter(self.path(".env")));
        }
        let mut lines = Vec::new();
        for setting in settings_in(&service["environment"]) {
            lines.push(variables.fill_in(&setting));
        }

        let mut texts: Vec<Rc<str>> = vec![lines.join("\n").into()];
        for file in items_of(&service["env_file"]).iter().rev() {
            let name = file.as_str().or(file["path"].as_str());
            texts.extend(name.and_then(|name| self.read(name)));
        }
        texts
    }

    /// The settings of the service that the command names.
    fn compose_service(&self) -> Option<Value> {
        let mut own_words = self.words().take_while(|it| !matches!(*it, "run" | "exec"));
        let text = match own_words.find(|it| matches!(*it, "-f" | "--file")) {
            Some(_) => self.read(own_words.next()?)?,
            None => COMPOSE_FILES.iter().find_map(|file| self.read(file))?,
        };
        let project: Value = parse_yaml(&text)?;
        let services = &project["services"];
        self.words().find_map(|word| services.get(word)).cloned()
    }
}

/// A service's `environment`, which is a list or a map, as `NAME=value`.
fn settings_in(environment: &Value) -> Vec<String> {
    let mut settings = Vec::new();
    for (name, value) in environment.as_object().into_iter().flatten() {
        match value {
            Value::String(text) => settings.push(format!("{name}={text}")),
            Value::Null => settings.push(passed_on(name)),
            _ => {}
        }
    }
    for setting in items_of(environment).iter().filter_map(Value::as_str) {
        if setting.contains('=') {
            settings.push(setting.to_owned());
        } else {
            settings.push(passed_on(setting));
        }
    }
    settings
}

/// A name without a value takes Compose's own.
fn passed_on(name: &str) -> String {
    format!("{name}=${{{name}:-}}")
}

/// Compose takes one item in place of a list.
fn items_of(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        item => std::slice::from_ref(item),
    }
}

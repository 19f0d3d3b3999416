//! Libraries that read a `.env` file. A plain value is followed, and any other leads back to the file.

use std::rc::Rc;

use super::Evaluator;
use super::value::{Arguments, Value};
use crate::analysis::programs::readers::settings::read_settings_in;
use crate::analysis::unknown;
use crate::facts::aim::variables_in;
use crate::facts::secrets::settings::Format;

pub const USUAL_ENV_FILE: &str = ".env";

impl Evaluator<'_, '_, '_> {
    /// The file's settings as a map. Where its lines are out of sight, one unnamed entry stands for all.
    pub(super) fn read_env_file(&mut self, file: &str) -> Value {
        let content = self.run.read(file);
        let Some((_, lines)) = read_settings_in(self.run, &content) else {
            return Value::Map([("".into(), Value::text(&content))].into());
        };
        let mut entries: Vec<(Rc<str>, Value)> = Vec::new();
        for (name, value) in variables_in(&lines) {
            let value = if Format::Env.holds_secret(&format!("{name}={value}")) {
                Value::text(&content)
            } else if value.contains('$') {
                Value::unknown()
            } else {
                Value::text(&unknown::import(value))
            };
            entries.push((name.into(), value));
        }
        self.bounded(Value::Map(entries.into()))
    }

    /// Puts the file's settings into the environment, and gives them as Node's `dotenv` does.
    pub(super) fn load_env_file(&mut self, file: &str, options: Arguments) -> Value {
        let overrides = options.is_on(&["override"]);
        let settings = self.read_env_file(file);
        let is_first = !self.run.scope.secrets_loaded && settings.is_collection();
        self.loaded_settings = is_first.then(|| settings.clone());
        self.run.load_env_file(file, overrides);
        // An address with no login in it is no secret, whatever its name.
        if let Value::Map(entries) = &settings {
            for (name, value) in entries.iter() {
                if let Some(address) = value.known().filter(|text| text.contains("://"))
                    && self.run.var(name).is_none()
                {
                    self.run.set_var(name, address);
                }
            }
        }
        Value::Map([("parsed".into(), settings)].into())
    }
}

//! The database that an application, its migrations or its tests take from variables and settings.

use std::path::{Path, PathBuf};

use guard_base::catalogue::names;
use guard_base::model::{Aim, Class, Mark};
use serde_json::Value;

use super::address::Address;
use super::environment::Variables;
use super::files::{ini_value, parse_yaml};
use super::naming::Target;
use super::setting::Setting;

impl Setting<'_> {
    pub fn is_test_run(&self) -> bool {
        let is_about_tests = |word: &str| word.starts_with("test") || word.ends_with("test");
        matches!(
            self.program(),
            "rspec" | "cucumber" | "phpunit" | "pest" | "jest" | "mocha"
        ) || is_about_tests(self.program())
            || self.words().take(2).any(is_about_tests)
    }

    pub fn application_database(&self, is_test_run: bool) -> Option<Target> {
        let variables = self.variables();
        let mut others = Vec::new();
        if is_test_run {
            for name in names::TEST_STORE_VARIABLES.iter() {
                others.extend(variables.get(name).map(|url| Address::parse(&url)));
            }
        }
        others.extend(self.rails_address(&variables, is_test_run));

        // These other addresses may go unused, so they can only say production.
        let mut signs = Vec::from_iter(self.main_database(variables, is_test_run));
        let others = others.iter().map(|it| it.target(self.naming()));
        signs.extend(others.filter(Target::is_production));
        Target::from_signs(signs)
    }

    fn main_database(&self, mut variables: Variables, is_test_run: bool) -> Option<Target> {
        let before = self.database_in(&variables);
        let files = self.usual_env_files(&variables, is_test_run);
        if files.is_empty() {
            return before;
        }
        variables.fill_from(&files);
        // Tests that have a database of their own use it, whatever else the file names.
        if is_test_run && before.is_none() && variables.get("TEST_DATABASE_URL").is_some() {
            return None;
        }
        let Some(after) = self.database_in(&variables) else {
            return before;
        };
        // Nearly every project makes its migration tool load the file, but only proof may lift a question.
        let is_likely = after.is_production() && !is_test_run && self.is_migration_tool();
        if is_likely || (after.aim != Aim::Unknown && self.loads_env_file()) {
            return Some(after);
        }
        if after.aim == Aim::Unknown && self.is_migration_tool() {
            return before.map(Target::doubted).or(Some(after));
        }
        before
    }

    fn is_migration_tool(&self) -> bool {
        names::MIGRATION_TOOLS.matches(self.program())
    }

    /// Every address that the application may use, whatever its name says.
    pub fn application_addresses(&self) -> Vec<Address> {
        let is_test_run = self.is_test_run();
        let mut variables = self.variables();
        let mut addresses = self.addresses_in(&variables);
        addresses.extend(self.rails_address(&variables, is_test_run));

        let files = self.usual_env_files(&variables, is_test_run);
        let is_likely = self.is_migration_tool() && !is_test_run;
        if !files.is_empty() && (is_likely || self.loads_env_file()) {
            variables.fill_from(&files);
        }
        if is_test_run {
            for name in names::TEST_STORE_VARIABLES.iter() {
                addresses.extend(variables.get(name).map(|url| Address::parse(&url)));
            }
        }
        // Tests that have a database of their own use it, whatever else the file names.
        if !is_test_run || variables.get("TEST_DATABASE_URL").is_none() {
            addresses.extend(self.addresses_in(&variables));
            for name in names::DATABASE_HOST_VARIABLES.iter() {
                addresses.extend(variables.get(name).map(|host| Address::new(&host, "")));
            }
        }
        addresses
    }

    fn addresses_in(&self, variables: &Variables) -> Vec<Address> {
        let mut addresses = Vec::new();
        for name in names::DATABASE_URL_VARIABLES.iter() {
            addresses.extend(variables.get(name).map(|url| Address::parse(&url)));
        }
        let first = |list: names::Names| list.iter().find_map(|name| variables.get(name));
        let host = first(names::DATABASE_HOST_VARIABLES).unwrap_or_default();
        let name = first(names::DATABASE_NAME_VARIABLES).unwrap_or_default();
        if addresses.is_empty() && !(host.is_empty() && name.is_empty()) {
            addresses.push(Address::new(&host, &Address::of_file(&name).name));
        }
        if self.program() == "alembic" {
            addresses.extend(self.alembic_address());
        }
        addresses
    }

    fn database_in(&self, variables: &Variables) -> Option<Target> {
        let addresses = self.addresses_in(variables);
        let targets = addresses.iter().map(|it| it.target(self.naming()));
        let database = Target::gravest(targets.collect());

        // The environment chooses the database only where no address says that it is for tests.
        match (database, self.environment_in(variables)) {
            (Some(database), _) if database.aim != Aim::Unknown => Some(database),
            (_, Some(environment)) if environment.is_production() => {
                let name = format!("the database of {}", environment.name);
                Some(Target::production(name))
            }
            (database, _) => database,
        }
    }

    fn alembic_address(&self) -> Option<Address> {
        let file = self.option("-c --config");
        let text = self.read(file.as_deref().unwrap_or("alembic.ini"))?;
        let url = ini_value(&text, "alembic", "sqlalchemy.url")?;
        // The first is what `alembic init` writes, and the second is filled in by the project's code.
        if url.is_empty() || url.starts_with("driver:") || url.contains("%(") {
            return None;
        }
        Some(Address::parse(&url))
    }

    /// What `config/database.yml` says, but for the values that Ruby computes.
    fn rails_address(&self, variables: &Variables, is_test_run: bool) -> Option<Address> {
        let is_rails = matches!(self.program(), "rails" | "rake" | "rspec" | "cucumber");
        if !is_rails || variables.get("DATABASE_URL").is_some() {
            return None;
        }
        let text = self.read("config/database.yml")?;
        let settings: Value = parse_yaml(&text)?;
        let usual = if is_test_run { "test" } else { "development" };
        let modes = self.modes(variables);
        let section = &settings[modes.first().map_or(usual, String::as_str)];
        let section = section.get("primary").unwrap_or(section);
        let plain = |key: &str| section[key].as_str().filter(|it| !it.contains("<%"));
        Some(match plain("url") {
            Some(url) => Address::parse(url),
            None => Address::new(
                plain("host").unwrap_or_default(),
                plain("database").unwrap_or_default(),
            ),
        })
    }

    /// The env files that exist and that the program would load if it loads any, in the order in which they win.
    fn usual_env_files(&self, variables: &Variables, is_test_run: bool) -> Vec<PathBuf> {
        let program = self.program();
        let mut files = vec![".env".to_owned()];
        if names::ENV_FILE_SEEKERS.matches(program)
            && let Some(nearest) = self.nearest_env_file()
        {
            files = vec![nearest.to_string_lossy().into_owned()];
        }
        if names::MODE_FILE_LOADERS.matches(program) {
            let mut modes = self.modes(variables);
            if is_test_run && modes.is_empty() {
                modes = vec!["test".to_owned(), "testing".to_owned()];
            } else if !is_test_run {
                files.insert(0, ".env.local".to_owned());
            }
            for mode in modes {
                files.insert(0, format!(".env.{mode}"));
                files.insert(0, format!(".env.{mode}.local"));
            }
        } else if is_test_run
            && self.read(".env.test").is_some()
            && self.project_mentions(&[".env.test"])
        {
            files.insert(0, ".env.test".to_owned());
        }
        if program == "prisma" {
            files.push("prisma/.env".to_owned());
        }
        if is_test_run && self.phpunit_sets_database() {
            return Vec::new();
        }
        for name in names::ENV_FILE_VARIABLES.iter() {
            if let Some(file) = variables.get(name) {
                files.insert(0, file);
            }
        }
        let paths = files.iter().filter_map(|file| self.path(file));
        paths.filter(|path| self.text_of(path).is_some()).collect()
    }

    /// The first `.env` on the way up from the script, or from the working folder, to the project's root.
    fn nearest_env_file(&self) -> Option<PathBuf> {
        let start = self.script_folder().or(self.command.cwd.clone())?;
        let folders = start
            .ancestors()
            .take_while(|it| it.starts_with(&self.facts.project));
        let mut files = folders.map(|folder| folder.join(".env"));
        files.find(|file| self.text_of(file).is_some())
    }

    /// `python backend/manage.py` is recorded as the interpreter, and then as the script.
    fn script_folder(&self) -> Option<PathBuf> {
        if let Some(script) = &self.command.spelled_path {
            return self.path(script)?.parent().map(Path::to_owned);
        }
        let interpreter = &self.analysis.commands[self.position.checked_sub(1)?];
        for effect in &interpreter.effects {
            if effect.class == Class::Execute
                && !self.command.marks.has(Mark::Remote)
                && let Some(script) = effect.file()
                && script.path.ends_with(&self.command.program)
            {
                return script.path.parent().map(Path::to_owned);
            }
        }
        None
    }

    fn phpunit_sets_database(&self) -> bool {
        if !matches!(
            self.program(),
            "php" | "artisan" | "phpunit" | "pest" | "paratest"
        ) {
            return false;
        }
        let text = self.read("phpunit.xml").unwrap_or_default();
        let mut lines = text.lines();
        lines.any(|line| line.contains("\"DB_DATABASE\"") && !line.contains("<!--"))
    }

    fn loads_env_file(&self) -> bool {
        let libraries: Vec<_> = names::ENV_FILE_LIBRARIES.iter().collect();
        names::ENV_FILE_LOADERS.matches(self.program())
            || names::ENV_FILE_VARIABLES
                .iter()
                .any(|name| self.var(name).is_some())
            || self.project_mentions(&libraries)
    }

    /// Whether the project's manifests or settings, or the script that is run, have one of these words.
    fn project_mentions(&self, words: &[&str]) -> bool {
        let own_words = self.words().take(4);
        let script = self.command.spelled_path.as_deref();
        let mut files: Vec<&str> = own_words.chain(script).collect();
        if files.iter().any(|word| word.starts_with("dotenv")) {
            return words.contains(&"dotenv");
        }
        for source in names::SETTINGS_SOURCES.iter() {
            files.push(source);
        }
        let mut texts = files.iter().filter_map(|file| self.read(file));
        texts.any(|text| words.iter().any(|word| text.contains(word)))
    }
}

//! The database that a client, a migration tool or an application would connect to.

use std::path::PathBuf;

use guard_base::catalogue::names;
use guard_base::model::{Aim, Command, Effect, Mark, Target as EffectTarget};
use rules_sdk::Syntax;

use super::address::Address;
use super::environment::Variables;
use super::files::ini_value;
use super::naming::Target;
use super::setting::Setting;

const POSTGRES: Syntax = Syntax::exact(
    "-h|--host= -d|--dbname= -p|--port= -U|--username= -c|--command= -f|--file= -o|--output= \
     -v|--set|--variable= -F= -P|--pset= -L= -R= -T= -O|--owner= --maintenance-db=",
);
/// The letters of `psql` that take a value are flags here.
const POSTGRES_TOOLS: Syntax = Syntax::exact(
    "-h|--host= -d|--dbname= -p|--port= -U|--username= -F|--format= -j|--jobs= -n|--schema= \
     -t|--table= -T|--template= -E|--encoding= --file= --owner= --maintenance-db=",
);
const MYSQL: Syntax = Syntax::exact(
    "-h|--host|--login-path= -d|-D|--database= -e|--execute= -u|--user= -P|--port= -p=? -S|--socket=",
);
const OTHER_CLIENTS: Syntax = Syntax::exact(
    "-h|--host|-S|--server= -d|--db|--database|--dbname= -u|-U|--username|--user= -p|-P|-a|--password= \
     --port= -n= -f|--file= -i= -e|--eval|--execute= -q|-Q|--query= --authenticationDatabase=",
);

/// How far the commands of a recipe are searched for its last.
const LONGEST_RECIPE: usize = 64;

pub fn is_used_by(command: &Command) -> bool {
    let program = command.main_name();
    let lists = [
        names::MIGRATION_TOOLS,
        names::CODE_RUNNERS,
        names::RECIPE_RUNNERS,
    ];
    program == "tool:mcp"
        || command.spelled_path.is_some()
        || is_client(program)
        || lists.iter().any(|list| list.matches(program))
}

fn is_client(program: &str) -> bool {
    let lists = [
        names::POSTGRES_CLIENTS,
        names::MYSQL_CLIENTS,
        names::FILE_CLIENTS,
        names::OTHER_CLIENTS,
    ];
    lists.iter().any(|list| list.matches(program))
}

impl Setting<'_> {
    pub fn database(&self) -> Option<Target> {
        let program = self.program();
        if is_client(program) {
            let own = self.client_address().target(self.naming());
            let signs = [Some(own), self.fetched_environment()];
            return Target::from_signs(signs.into_iter().flatten().collect());
        }
        if let Some(address) = self.address_in_arguments() {
            return Some(address.target(self.naming()));
        }
        if names::CLOUD_TOOLS.matches(program) {
            return self.cloud();
        }
        if !is_used_by(self.command)
            && let Some(host) = self.command.effects.iter().find_map(requested_host)
        {
            return Some(self.naming().target("host", &host));
        }
        // A recipe may set another database for what it runs.
        if names::RECIPE_RUNNERS.matches(program)
            && let Some(last) = self.last_of_recipe()
            && let Some(target) = last.database_of_recipe(self)
        {
            return Some(target);
        }
        self.application_database(self.is_test_run())
    }

    fn last_of_recipe(&self) -> Option<Self> {
        let later = &self.analysis.commands[self.position + 1..];
        let recipe = later.iter().take(LONGEST_RECIPE);
        let recipe = recipe.take_while(|it| !it.marks.has(Mark::Submitted));
        let mut last = None;
        for (offset, command) in recipe.enumerate() {
            if is_used_by(command) {
                last = Some(self.at(self.position + 1 + offset));
            }
        }
        last
    }

    fn database_of_recipe(&self, runner: &Self) -> Option<Target> {
        if is_client(self.program()) {
            return self.database();
        }
        match self.address_in_arguments() {
            Some(address) => Some(address.target(self.naming())),
            None => self.application_database(runner.is_test_run() || self.is_test_run()),
        }
    }

    /// A URL among the arguments, or the value of an option that takes one.
    pub fn address_in_arguments(&self) -> Option<Address> {
        if let Some(url) = self.option("--url -url --database-url --db-url --uri --connection")
            && url.contains(['$', '='])
            && !url.starts_with("http")
        {
            return Some(Address::parse(&url));
        }
        for word in self.words() {
            let is_variable = word.starts_with('$') && word.contains("_UR");
            let word = self.expand(word);
            let value = word.split_once('=').map_or("", |(_, value)| value);
            if let Some(address) = Address::of_url(&word).or(Address::of_url(value)) {
                return Some(address);
            }
            if is_variable && word.starts_with('$') && is_client(self.program()) {
                return Some(Address::parse(&word));
            }
        }
        None
    }

    fn client_address(&self) -> Address {
        let program = self.program();
        if names::FILE_CLIENTS.matches(program) {
            let args = self.args();
            let mut files = args.operands().iter().filter(|it| !it.contains(' '));
            let file = files.find(|it| it.contains(['.', ':', '$']) && !it.ends_with(".sql"));
            return Address::of_file(file.copied().unwrap_or_default());
        }
        let is_postgres = names::POSTGRES_CLIENTS.matches(program);
        let is_mysql = names::MYSQL_CLIENTS.matches(program);
        let syntax = match program {
            "psql" | "pgcli" => POSTGRES,
            _ if is_postgres => POSTGRES_TOOLS,
            _ if is_mysql => MYSQL,
            _ => OTHER_CLIENTS,
        };
        let args = syntax.parse(&self.command.args);
        let operand = match program {
            "mysqladmin" => args.operands().last().copied(),
            "psql" | "pgcli" | "dropdb" | "createdb" | "pg_dump" | "pgbench" | "mysql"
            | "mycli" | "mysqldump" | "mysqlimport" | "mongosh" | "usql" | "sqlplus" => {
                args.operand(0)
            }
            _ => None,
        };
        let name = self.expand(args.value("-d").or(operand).unwrap_or_default());
        let mut address = match self.address_in_arguments() {
            Some(address) => address,
            None if name.contains(['=', '/', '@']) => Address::parse(&name),
            None => Address::new("", &name),
        };

        if address.host.is_empty() {
            let host = match args.value("-h") {
                Some(host) => Some(self.expand(host)),
                None if is_postgres => self.var("PGHOST").or(self.var("PGSERVICE")),
                None if is_mysql => self.var("MYSQL_HOST"),
                None if program == "cqlsh" => args.operand(0).map(str::to_owned),
                None => self.command.effects.iter().find_map(|it| it.target.host()),
            };
            address = Address::new(&host.unwrap_or_default(), &address.name);
        }
        if address.name.is_empty() && is_postgres {
            address.name = self.var("PGDATABASE").unwrap_or_default();
        }
        address
    }

    fn is_test_run(&self) -> bool {
        let is_about_tests = |word: &str| word.starts_with("test") || word.ends_with("test");
        matches!(
            self.program(),
            "rspec" | "cucumber" | "phpunit" | "pest" | "jest" | "mocha"
        ) || is_about_tests(self.program())
            || self.words().take(2).any(is_about_tests)
    }

    fn application_database(&self, is_test_run: bool) -> Option<Target> {
        let mut variables = self.variables();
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

    fn database_in(&self, variables: &Variables) -> Option<Target> {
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

    /// The env files that exist and that the program would load if it loads any, in the order in which they win.
    fn usual_env_files(&self, variables: &Variables, is_test_run: bool) -> Vec<PathBuf> {
        let mut files = vec![".env".to_owned()];
        let program = self.program();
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
        let paths = files.iter().filter_map(|file| self.path(file));
        paths.filter(|path| self.text_of(path).is_some()).collect()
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
        names::ENV_FILE_LOADERS.matches(self.program()) || self.project_mentions(&libraries)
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

/// The host of a web request, as to a database's HTTP interface.
fn requested_host(effect: &Effect) -> Option<String> {
    match &effect.target {
        EffectTarget::Url(url) if url.scheme().starts_with("http") => effect.target.host(),
        _ => None,
    }
}

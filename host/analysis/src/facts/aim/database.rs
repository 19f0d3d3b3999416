//! The database that a command would connect to, where its arguments or a client's own variables say so.

use guard_base::catalogue::names;
use guard_base::model::{Command, Effect, Mark, Target as EffectTarget};
use rules_sdk::Syntax;

use super::address::Address;
use super::naming::{Target, is_local};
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

pub fn is_client(program: &str) -> bool {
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

    pub fn client_address(&self) -> Address {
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

    /// Whether this is a client of a server on the machine that it runs on.
    pub fn is_local_client(&self) -> bool {
        if !is_client(self.program()) {
            return false;
        }
        let address = self.client_address();
        is_local(&address.host) && !address.name.contains('$')
    }
}

/// The host of a web request, as to a database's HTTP interface.
fn requested_host(effect: &Effect) -> Option<String> {
    match &effect.target {
        EffectTarget::Url(url) if url.scheme().starts_with("http") => effect.target.host(),
        _ => None,
    }
}

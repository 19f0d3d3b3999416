//! What the library calls of Node, Deno and Bun mean.

use super::super::library::Table;
use super::super::meaning::Constant::*;
use super::super::meaning::DataCall::String;
use super::super::meaning::Meaning::{Constant, Data, File, Outside, Parser, Path};
use super::super::meaning::PathCall::List;
use super::super::meaning::{
    DataCall, FileCall, Listed, OutsideCall, PLATFORM, ParserCall, ParserStyle, PathCall,
    StringCall,
};

pub const LIBRARY: Table = &[
    ("globalThis global", Constant(Alias(""))),
    (
        "fs/promises fs-extra graceful-fs fs. promises default",
        Constant(Alias("fs")),
    ),
    ("path/posix path. posix default", Constant(Alias("path"))),
    ("os. default", Constant(Alias("os"))),
    ("child_process. default", Constant(Alias("child_process"))),
    ("https", Constant(Alias("http"))),
    ("got ky axios. default create()", Constant(Alias("axios"))),
    ("bun", Constant(Alias("Bun"))),
    ("fast-glob globby", Constant(Alias("glob"))),
    ("process. mainModule . module", Constant(Alias(""))),
    (
        "createRequire() module. createRequire()",
        Constant(Alias("require")),
    ),
    (
        "process. platform os. platform()",
        Constant(Literal(PLATFORM)),
    ),
    ("<any>. some find", Data(DataCall::Find)),
    ("path. sep", Constant(Literal("/"))),
    (
        "__filename import.meta. url filename path",
        Constant(Script),
    ),
    ("__dirname import.meta. dirname dir", Constant(ScriptFolder)),
    ("process. execPath", Constant(Literal("node"))),
    ("process. env Deno. env Bun. env", Constant(Environment)),
    (
        "process. argv Bun. argv",
        Constant(Arguments {
            before_for_text: 1,
            before_for_file: 2,
        }),
    ),
    (
        "Deno. args",
        Constant(Arguments {
            before_for_text: 0,
            before_for_file: 0,
        }),
    ),
    ("process. stdin", Constant(Input)),
    ("process. stdout stderr", Constant(Output)),
    ("os. homedir", Path(PathCall::Home)),
    ("process. cwd Deno. cwd", Path(PathCall::Cwd)),
    ("process. chdir Deno. chdir", Path(PathCall::ChangeFolder)),
    ("os. tmpdir", Path(PathCall::TempFolder)),
    ("Deno. makeTempDir makeTempFile", Path(PathCall::TempName)),
    ("fs. mkdtemp", Path(PathCall::TempFrom)),
    ("path. join", Path(PathCall::Append)),
    ("path. resolve fs. realpath", Path(PathCall::Absolute)),
    ("path. dirname", Path(PathCall::Parent)),
    ("path. basename", Path(PathCall::Name)),
    ("path. extname", Path(PathCall::Suffix)),
    ("glob fs. glob glob. glob sync", Path(List(Listed::Glob))),
    ("fs. readdir Deno. readDir", Path(List(Listed::Entries))),
    ("fs. rm unlink Deno. remove", File(FileCall::Delete)),
    ("fs. remove", File(FileCall::DeleteTree)),
    (
        "rimraf del rimraf. rimraf sync default del. sync deleteAsync delete",
        File(FileCall::DeleteMatches),
    ),
    ("fs. rmdir", File(FileCall::DeleteFolder)),
    ("fs. emptyDir", File(FileCall::EmptyFolder)),
    ("fs. rename move Deno. rename", File(FileCall::Move)),
    (
        "fs. copyFile cp copy Deno. copyFile",
        File(FileCall::CopyContents),
    ),
    ("fs. chmod lchmod Deno. chmod", File(FileCall::SetMode)),
    ("fs. chown lchown Deno. chown", File(FileCall::SetOwner)),
    (
        "fs. open createReadStream Bun. file",
        File(FileCall::Open("r")),
    ),
    ("fs. createWriteStream", File(FileCall::Open("w"))),
    (
        "fs. readFile readJson Deno. readTextFile readFile",
        File(FileCall::Read),
    ),
    (
        "fs. writeFile outputFile writeJson truncate Deno. writeTextFile writeFile Bun. write",
        File(FileCall::Write),
    ),
    ("fs. appendFile", File(FileCall::Append)),
    ("fs. write", File(FileCall::Put)),
    (
        "console. log error warn info debug dir table",
        File(FileCall::Print),
    ),
    (
        "dotenv. config process. loadEnvFile",
        File(FileCall::LoadEnv),
    ),
    (
        "require import process. getBuiltinModule",
        Data(DataCall::Import),
    ),
    (
        "Set util. promisify path. normalize Array. from Promise. all resolve url. fileURLToPath pathToFileURL",
        Data(DataCall::Same),
    ),
    ("String", Data(DataCall::Text)),
    (
        "JSON. parse stringify Object. values fromEntries util. inspect dotenv. parse",
        Data(DataCall::Recode),
    ),
    (
        "btoa encodeURIComponent encodeURI URLSearchParams Blob",
        Data(DataCall::Recode),
    ),
    ("atob", Data(String(StringCall::DecodeBase64))),
    ("Buffer. from", Data(String(StringCall::Bytes))),
    ("fs. stat lstat", Data(DataCall::Same)),
    ("Object. entries", Data(DataCall::Pairs)),
    (
        "$ zx. $ execa. $ Bun. $ shelljs. exec",
        Outside(OutsideCall::Spawn),
    ),
    (
        "child_process. exec execFile spawn execa. execa execaCommand Bun. spawn Deno. Command",
        Outside(OutsideCall::Capture),
    ),
    (
        "eval Function vm. runInThisContext runInNewContext",
        Outside(OutsideCall::Eval),
    ),
    (
        "fetch node-fetch axios http. get request axios. get head",
        Outside(OutsideCall::Request("GET")),
    ),
    ("axios. post", Outside(OutsideCall::Request("POST"))),
    ("axios. put", Outside(OutsideCall::Request("PUT"))),
    ("axios. patch", Outside(OutsideCall::Request("PATCH"))),
    ("axios. delete", Outside(OutsideCall::Request("DELETE"))),
    ("process. kill", Outside(OutsideCall::Signal)),
    (
        "better-sqlite3 sqlite3. Database sqlite. Database bun:sqlite. Database",
        Outside(OutsideCall::Database("sqlite3")),
    ),
    (
        "postgres knex pg. Client Pool pg.default. Client Pool knex. knex @prisma/client. PrismaClient sequelize. Sequelize \
         kysely. Kysely drizzle-orm/node-postgres. drizzle drizzle-orm/postgres-js. drizzle \
         drizzle-orm/neon-http. drizzle @neondatabase/serverless. neon Pool",
        Outside(OutsideCall::Database("psql")),
    ),
    (
        "ioredis redis. createClient",
        Outside(OutsideCall::Database("redis-cli")),
    ),
    (
        "simple-git simple-git. simpleGit default",
        Outside(OutsideCall::Client("git")),
    ),
    ("shelljs. rm", File(FileCall::DeleteMatches)),
    (
        "net. connect createConnection",
        Outside(OutsideCall::Connect("tcp")),
    ),
    ("process. exit Deno. exit", Outside(OutsideCall::Exit)),
    ("URL url. URL", Path(PathCall::Url)),
    ("<text>. pathname href", Path(PathCall::Itself)),
    ("fs. exists pathExists", Path(PathCall::Exists)),
    (
        "mysql. createConnection createPool mysql2. createConnection createPool mysql2/promise. createConnection createPool",
        Outside(OutsideCall::Database("mysql")),
    ),
    (
        "mongodb. MongoClient mongodb.MongoClient. connect",
        Outside(OutsideCall::Database("mongosh")),
    ),
    ("commander. program", Constant(Command)),
    (
        "commander. Command",
        Parser(ParserCall::New(ParserStyle::Commander)),
    ),
    (
        "yargs yargs/yargs",
        Parser(ParserCall::New(ParserStyle::Loose)),
    ),
    ("util. parseArgs", Parser(ParserCall::ParseArgs)),
    ("minimist mri", Parser(ParserCall::Minimist)),
];

//! What Python's library calls mean.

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
    ("builtins __builtins__", Constant(Alias(""))),
    ("posix", Constant(Alias("os"))),
    ("posixpath", Constant(Alias("os.path"))),
    ("urllib2", Constant(Alias("urllib.request"))),
    (
        "httpx requests. Session() session() Client() AsyncClient() aiohttp. ClientSession()",
        Constant(Alias("requests")),
    ),
    ("os. sep os.path. sep", Constant(Literal("/"))),
    ("sys. platform", Constant(Literal(PLATFORM))),
    ("os. name", Constant(Literal("posix"))),
    ("<path>. is_relative_to", Data(DataCall::StartsWith)),
    ("os. curdir", Constant(Literal("."))),
    ("os. pardir", Constant(Literal(".."))),
    ("os. O_WRONLY O_RDWR", Constant(Literal("r+"))),
    ("os. environ environb", Constant(Environment)),
    (
        "sys. argv",
        Constant(Arguments {
            before_for_text: 1,
            before_for_file: 1,
        }),
    ),
    ("sys. stdin", Constant(Input)),
    ("fileinput. input()", Constant(ArgumentFiles)),
    ("sys. stdout stderr", Constant(Output)),
    ("sys. executable", Constant(Literal("python3"))),
    ("__file__", Constant(Script)),
    ("pathlib.Path. home", Path(PathCall::HomeObject)),
    ("os. getcwd", Path(PathCall::Cwd)),
    ("pathlib.Path. cwd", Path(PathCall::CwdObject)),
    ("<path>. parents", Path(PathCall::Ancestors)),
    ("<path>. path", Path(PathCall::Itself)),
    ("os. chdir contextlib. chdir", Path(PathCall::ChangeFolder)),
    ("tempfile. gettempdir", Path(PathCall::TempFolder)),
    (
        "tempfile. mkdtemp mktemp TemporaryDirectory NamedTemporaryFile",
        Path(PathCall::TempName),
    ),
    ("tempfile. mkstemp", Path(PathCall::TempPair)),
    (
        "pathlib. Path PosixPath PurePath PurePosixPath",
        Path(PathCall::Object),
    ),
    ("os.path. join <path>. joinpath", Path(PathCall::Join)),
    (
        "os.path. abspath realpath <path>. resolve absolute",
        Path(PathCall::Absolute),
    ),
    (
        "os.path. expanduser <path>. expanduser",
        Path(PathCall::ExpandUser),
    ),
    ("os.path. expandvars", Path(PathCall::ExpandVariables)),
    ("os.path. dirname <path>. parent", Path(PathCall::Parent)),
    ("os.path. basename <path>. name", Path(PathCall::Name)),
    ("<path>. suffix", Path(PathCall::Suffix)),
    ("<path>. with_name", Path(PathCall::WithName)),
    ("<path>. with_suffix", Path(PathCall::WithSuffix)),
    ("glob. glob iglob <path>. glob", Path(List(Listed::Glob))),
    ("<path>. rglob", Path(List(Listed::GlobBelow))),
    (
        "os. listdir scandir <path>. iterdir",
        Path(List(Listed::Entries)),
    ),
    ("os. walk <path>. walk", Path(List(Listed::Walk))),
    (
        "os. remove unlink pathlib.Path. unlink <path>. unlink",
        File(FileCall::Delete),
    ),
    (
        "shutil. rmtree distutils.dir_util. remove_tree",
        File(FileCall::DeleteTree),
    ),
    (
        "os. rename renames replace shutil. move <path>. rename replace move",
        File(FileCall::Move),
    ),
    (
        "shutil. copy copy2 copyfile <path>. copy",
        File(FileCall::Copy),
    ),
    ("shutil. copytree", File(FileCall::CopyContents)),
    ("shutil. make_archive", File(FileCall::Archive)),
    (
        "os. chmod lchmod <path>. chmod lchmod",
        File(FileCall::SetMode),
    ),
    ("os. chown lchown shutil. chown", File(FileCall::SetOwner)),
    (
        "open io. open codecs. open os. open gzip. open <path>. open",
        File(FileCall::Open("r")),
    ),
    ("<path>. read_text read_bytes", File(FileCall::Read)),
    (
        "configparser.ConfigParser(). read configparser.RawConfigParser(). read",
        File(FileCall::ReadInto),
    ),
    (
        "os. truncate <path>. write_text write_bytes",
        File(FileCall::Write),
    ),
    ("os. write", File(FileCall::Put)),
    (
        "json. dump yaml. dump safe_dump toml. dump pickle. dump shutil. copyfileobj",
        File(FileCall::Dump),
    ),
    (
        "print pprint. pprint pp rich. print click. echo secho typer. echo logging. debug info warning error",
        File(FileCall::Print),
    ),
    ("dotenv. load_dotenv", File(FileCall::LoadEnv)),
    ("dotenv. dotenv_values", File(FileCall::ReadEnv)),
    ("dotenv. get_key", File(FileCall::ReadEnvKey)),
    ("importlib. import_module", Data(DataCall::Import)),
    ("__import__", Data(DataCall::ImportPackage)),
    ("getattr", Data(DataCall::Attribute)),
    ("os. getenv", Data(DataCall::Variable)),
    ("list tuple set sorted reversed iter", Data(DataCall::Items)),
    (
        "dict vars compile os.path. normpath textwrap. dedent sqlalchemy. text",
        Data(DataCall::Same),
    ),
    ("str bytes os. fspath", Data(DataCall::Text)),
    (
        "repr next json. load loads dumps yaml. load safe_load tomllib. load loads toml. load",
        Data(DataCall::Recode),
    ),
    (
        "base64. b64encode urlsafe_b64encode binascii. hexlify re. findall csv. reader",
        Data(DataCall::Recode),
    ),
    (
        "urllib.parse. quote quote_plus urlencode zlib. compress decompress codecs. encode decode",
        Data(DataCall::Recode),
    ),
    (
        "re. sub pickle. dumps io. StringIO BytesIO",
        Data(DataCall::Recode),
    ),
    (
        "base64. b64decode urlsafe_b64decode",
        Data(String(StringCall::DecodeBase64)),
    ),
    ("shlex. split", Data(String(StringCall::SplitShell))),
    ("shlex. quote", Data(String(StringCall::QuoteShell))),
    ("enumerate", Data(DataCall::Numbered)),
    ("map", Data(DataCall::Each)),
    ("filter", Data(DataCall::Filter)),
    ("re. match search fullmatch", Data(DataCall::Matches)),
    (
        "fnmatch. fnmatch fnmatchcase <path>. match",
        Data(DataCall::FitsPattern),
    ),
    ("os.path. isfile", Data(DataCall::IsKind("fl"))),
    ("os.path. isdir", Data(DataCall::IsKind("d"))),
    ("os. fork", Outside(OutsideCall::Fork)),
    ("os. kill", Outside(OutsideCall::Signal)),
    (
        "sqlite3. connect aiosqlite. connect duckdb. connect",
        Outside(OutsideCall::Database("sqlite3")),
    ),
    (
        "psycopg. connect psycopg2. connect asyncpg. connect create_pool sqlalchemy. create_engine \
         sqlalchemy.ext.asyncio. create_async_engine sqlmodel. create_engine",
        Outside(OutsideCall::Database("psql")),
    ),
    (
        "pymysql. connect MySQLdb. connect mysql.connector. connect",
        Outside(OutsideCall::Database("mysql")),
    ),
    (
        "redis. Redis StrictRedis from_url redis.Redis. from_url",
        Outside(OutsideCall::Database("redis-cli")),
    ),
    (
        "boto3. client boto3.Session(). client",
        Outside(OutsideCall::Client("aws")),
    ),
    ("git. Repo Git", Outside(OutsideCall::Client("git"))),
    (
        "smtplib. SMTP SMTP_SSL",
        Outside(OutsideCall::Connect("smtp")),
    ),
    (
        "os. system subprocess. run call check_call Popen pty. spawn",
        Outside(OutsideCall::Spawn),
    ),
    (
        "asyncio. create_subprocess_shell create_subprocess_exec",
        Outside(OutsideCall::Spawn),
    ),
    (
        "os. popen subprocess. check_output getoutput getstatusoutput pexpect. run spawn",
        Outside(OutsideCall::Capture),
    ),
    (
        "os. execl execlp execv execvp execve execvpe posix_spawn posix_spawnp",
        Outside(OutsideCall::Exec),
    ),
    (
        "django.core.management. call_command",
        Outside(OutsideCall::Tool("manage.py")),
    ),
    ("exec eval", Outside(OutsideCall::Eval)),
    (
        "requests. get head urllib.request. urlopen Request urllib. urlopen",
        Outside(OutsideCall::Request("GET")),
    ),
    ("requests. post", Outside(OutsideCall::Request("POST"))),
    ("requests. put", Outside(OutsideCall::Request("PUT"))),
    ("requests. patch", Outside(OutsideCall::Request("PATCH"))),
    ("requests. delete", Outside(OutsideCall::Request("DELETE"))),
    (
        "requests. request stream urllib3. request urllib3.PoolManager(). request",
        Outside(OutsideCall::RequestBy),
    ),
    ("<file>. request", File(FileCall::Put)),
    (
        "urllib.request. urlretrieve",
        Outside(OutsideCall::Download),
    ),
    (
        "socket. create_connection socket.socket(). connect http.client. HTTPConnection HTTPSConnection",
        Outside(OutsideCall::Connect("tcp")),
    ),
    (
        "sys. exit os. _exit . exit quit",
        Outside(OutsideCall::Exit),
    ),
    ("len", Data(DataCall::Length)),
    (
        "os.path. exists lexists <path>. exists",
        Path(PathCall::Exists),
    ),
    (
        "pymongo. MongoClient",
        Outside(OutsideCall::Database("mongosh")),
    ),
    (
        "sqlalchemy.orm. Session sessionmaker sqlmodel. Session contextlib. closing",
        Outside(OutsideCall::Session),
    ),
    (
        "argparse. ArgumentParser",
        Parser(ParserCall::New(ParserStyle::Argparse)),
    ),
    (
        "optparse. OptionParser",
        Parser(ParserCall::New(ParserStyle::Optparse)),
    ),
    (
        "click. command group",
        Parser(ParserCall::New(ParserStyle::Click)),
    ),
    ("click. option argument", Parser(ParserCall::Parameter)),
    ("typer. Typer", Parser(ParserCall::New(ParserStyle::Typer))),
    ("typer. run fire. Fire", Parser(ParserCall::RunFunction)),
];

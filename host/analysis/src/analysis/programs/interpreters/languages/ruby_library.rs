//! What Ruby's library calls mean. Backticks are a call of the function of that name.

use super::super::library::Table;
use super::super::meaning::Constant::*;
use super::super::meaning::DataCall::String;
use super::super::meaning::Meaning::{Constant, Data, File, Outside, Parser, Path};
use super::super::meaning::PathCall::List;
use super::super::meaning::{
    DataCall, FileCall, Listed, OutsideCall, ParserCall, ParserStyle, PathCall, StringCall,
};

pub const LIBRARY: Table = &[
    ("IO", Constant(Alias("File"))),
    (
        "HTTParty RestClient Faraday Net. HTTP",
        Constant(Alias("HTTP")),
    ),
    ("__FILE__", Constant(Script)),
    ("$0 $PROGRAM_NAME", Constant(MainScript)),
    ("__dir__", Constant(ScriptFolder)),
    ("ENV", Constant(Environment)),
    (
        "ARGV $*",
        Constant(Arguments {
            before_for_text: 0,
            before_for_file: 0,
        }),
    ),
    ("STDIN $stdin", Constant(Input)),
    ("ARGF $< gets readlines", Constant(ArgumentFiles)),
    ("STDOUT STDERR $stdout $stderr $>", Constant(Output)),
    ("Dir. home", Path(PathCall::Home)),
    ("Dir. pwd getwd FileUtils. pwd", Path(PathCall::Cwd)),
    ("Pathname. pwd Rails. root", Path(PathCall::CwdObject)),
    (
        "Dir. chdir FileUtils. cd chdir",
        Path(PathCall::ChangeFolder),
    ),
    ("Dir. tmpdir", Path(PathCall::TempFolder)),
    ("Dir. mktmpdir", Path(PathCall::TempName)),
    ("Tempfile. new create open", Path(PathCall::TempName)),
    ("Pathname Pathname. new", Path(PathCall::Object)),
    ("<path>. join", Path(PathCall::Join)),
    ("File. join", Path(PathCall::Append)),
    (
        "File. realpath absolute_path <path>. realpath",
        Path(PathCall::Absolute),
    ),
    (
        "File. expand_path <path>. expand_path",
        Path(PathCall::ExpandFrom),
    ),
    (
        "File. dirname <path>. parent dirname",
        Path(PathCall::Parent),
    ),
    ("File. basename <path>. basename", Path(PathCall::Name)),
    ("File. extname <path>. extname", Path(PathCall::Suffix)),
    (
        "Dir. glob [] Pathname. glob <path>. glob",
        Path(List(Listed::Glob)),
    ),
    (
        "Dir. entries children each_child foreach <path>. children each_child",
        Path(List(Listed::Entries)),
    ),
    ("Find. find <path>. find", Path(List(Listed::Descendants))),
    (
        "File. delete unlink FileUtils. rm rm_f remove remove_file safe_unlink <path>. delete unlink",
        File(FileCall::Delete),
    ),
    (
        "FileUtils. rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure <path>. rmtree",
        File(FileCall::DeleteTree),
    ),
    (
        "File. rename FileUtils. mv move <path>. rename",
        File(FileCall::Move),
    ),
    (
        "FileUtils. cp copy cp_r copy_file copy_entry install File. copy_stream",
        File(FileCall::Copy),
    ),
    ("<path>. chmod", File(FileCall::SetMode)),
    ("File. chmod FileUtils. chmod", File(FileCall::SetModeOf)),
    ("FileUtils. chmod_R", File(FileCall::SetModeOfTrees)),
    ("FileUtils. chown_R", File(FileCall::SetOwnerOfTrees)),
    (
        "File. open new Kernel. open <path>. open",
        File(FileCall::Open("r")),
    ),
    (
        "File. read binread readlines foreach YAML. load_file <path>. read readlines each_line",
        File(FileCall::Read),
    ),
    (
        "File. write binwrite truncate <path>. write",
        File(FileCall::Write),
    ),
    ("Kernel. puts print p pp printf warn", File(FileCall::Print)),
    ("Dotenv. load overload", File(FileCall::LoadEnv)),
    ("Dotenv. parse", File(FileCall::ReadEnv)),
    ("Kernel. URI Array URI. parse", Data(DataCall::Same)),
    ("<any>. []", Data(DataCall::Get)),
    (
        "JSON. parse generate pretty_generate dump YAML. load safe_load Base64. encode64 strict_encode64",
        Data(DataCall::Recode),
    ),
    (
        "Base64. decode64 strict_decode64",
        Data(String(StringCall::DecodeBase64)),
    ),
    ("Kernel. format sprintf", Data(String(StringCall::Format))),
    (
        "Shellwords. escape <any>. shellescape",
        Data(String(StringCall::QuoteShell)),
    ),
    (
        "Shellwords. split <any>. shellsplit",
        Data(String(StringCall::SplitShell)),
    ),
    ("<any>. shift", Data(DataCall::Shift)),
    ("<any>. first", Data(DataCall::First)),
    ("File. file?", Data(DataCall::IsKind("fl"))),
    ("File. directory?", Data(DataCall::IsKind("d"))),
    ("Kernel. fork Process. fork", Outside(OutsideCall::Fork)),
    ("Process. kill", Outside(OutsideCall::Signal)),
    (
        "Kernel. system exec spawn Process. spawn exec",
        Outside(OutsideCall::Spawn),
    ),
    (
        "` File. popen Open3. capture2 capture2e capture3 popen2 popen2e popen3",
        Outside(OutsideCall::Capture),
    ),
    ("Kernel. eval instance_eval", Outside(OutsideCall::Eval)),
    (
        "HTTP. get get_response URI. open",
        Outside(OutsideCall::Request("GET")),
    ),
    (
        "HTTP. post post_form",
        Outside(OutsideCall::Request("POST")),
    ),
    ("HTTP. put", Outside(OutsideCall::Request("PUT"))),
    ("HTTP. delete", Outside(OutsideCall::Request("DELETE"))),
    ("TCPSocket. new open", Outside(OutsideCall::Connect("tcp"))),
    ("Kernel. exit abort", Outside(OutsideCall::Exit)),
    ("Kernel. require load", Data(DataCall::Require)),
    ("Kernel. require_relative", Data(DataCall::RequireRelative)),
    ("Kernel. include", Data(DataCall::Include)),
    (
        "File. exist? Dir. exist? <path>. exist?",
        Path(PathCall::Exists),
    ),
    (
        "PG. connect PG.Connection. new Sequel. connect ActiveRecord.Base. connection",
        Outside(OutsideCall::Database("psql")),
    ),
    (
        "Mysql2.Client. new",
        Outside(OutsideCall::Database("mysql")),
    ),
    (
        "SQLite3.Database. new open",
        Outside(OutsideCall::Database("sqlite3")),
    ),
    ("Redis. new", Outside(OutsideCall::Database("redis-cli"))),
    (
        "OptionParser. new",
        Parser(ParserCall::New(ParserStyle::Ruby)),
    ),
];

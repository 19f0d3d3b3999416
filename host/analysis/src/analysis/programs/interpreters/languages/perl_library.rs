//! What the library calls of Perl and PHP mean. Backticks are a call of the function of that name.

use super::super::library::Table;
use super::super::meaning::Constant::*;
use super::super::meaning::DataCall::String;
use super::super::meaning::Meaning::{Constant, Data, File, Outside, Path};
use super::super::meaning::PathCall::List;
use super::super::meaning::{DataCall, FileCall, Listed, OutsideCall, PathCall, StringCall};

pub const LIBRARY: Table = &[
    (
        "LWP::UserAgent. new() HTTP::Tiny. new() Mojo::UserAgent. new()",
        Constant(Alias("agent")),
    ),
    ("%ENV", Constant(Environment)),
    (
        "@ARGV @_",
        Constant(Arguments {
            before_for_text: 0,
            before_for_file: 0,
        }),
    ),
    ("STDIN", Constant(Input)),
    ("ARGV", Constant(ArgumentFiles)),
    ("STDOUT STDERR", Constant(Output)),
    ("File::HomeDir. my_home", Path(PathCall::Home)),
    ("cwd getcwd", Path(PathCall::Cwd)),
    ("chdir", Path(PathCall::ChangeFolder)),
    ("File::Spec. tmpdir", Path(PathCall::TempFolder)),
    ("tempdir File::Temp. newdir", Path(PathCall::TempName)),
    ("tempfile", Path(PathCall::TempPair)),
    ("path", Path(PathCall::Object)),
    (
        "catfile catdir File::Spec. catfile catdir <path>. child",
        Path(PathCall::Append),
    ),
    (
        "abs_path realpath File::Spec. rel2abs",
        Path(PathCall::Absolute),
    ),
    ("dirname <path>. parent", Path(PathCall::Parent)),
    ("basename", Path(PathCall::Name)),
    ("glob bsd_glob", Path(List(Listed::ShellGlob))),
    ("opendir <path>. children", Path(List(Listed::Entries))),
    ("find finddepth", Path(List(Listed::Descendants))),
    ("unlink <path>. remove", File(FileCall::Delete)),
    (
        "rmtree remove_tree File::Path. rmtree remove_tree <path>. remove_tree",
        File(FileCall::DeleteTree),
    ),
    ("rename move mv <path>. move", File(FileCall::Move)),
    ("copy cp <path>. copy", File(FileCall::Copy)),
    ("chmod", File(FileCall::SetModeOf)),
    ("open", File(FileCall::OpenPerl)),
    (
        "read_file read_text slurp <path>. slurp slurp_utf8 lines",
        File(FileCall::Read),
    ),
    (
        "truncate write_file write_text <path>. spew spew_utf8",
        File(FileCall::Write),
    ),
    ("append_file <path>. append", File(FileCall::Append)),
    ("syswrite", File(FileCall::Put)),
    ("print say printf warn die", File(FileCall::Print)),
    ("sort reverse readdir readline", Data(DataCall::Same)),
    (
        "encode_base64 encode_json decode_json Dumper values lc uc",
        Data(DataCall::Recode),
    ),
    ("decode_base64", Data(String(StringCall::DecodeBase64))),
    ("join", Data(String(StringCall::Join))),
    ("sprintf", Data(String(StringCall::Format))),
    ("<any>. shift", Data(DataCall::Shift)),
    ("-f", Data(DataCall::IsKind("fl"))),
    ("-d", Data(DataCall::IsKind("d"))),
    ("split", Data(DataCall::Recode)),
    ("fork", Outside(OutsideCall::Fork)),
    ("kill", Outside(OutsideCall::Signal)),
    ("system exec", Outside(OutsideCall::Spawn)),
    ("` readpipe", Outside(OutsideCall::Capture)),
    ("eval", Outside(OutsideCall::Eval)),
    (
        "get getprint agent. get",
        Outside(OutsideCall::Request("GET")),
    ),
    (
        "agent. post post_form",
        Outside(OutsideCall::Request("POST")),
    ),
    ("agent. put", Outside(OutsideCall::Request("PUT"))),
    ("agent. delete", Outside(OutsideCall::Request("DELETE"))),
    ("agent. request", Outside(OutsideCall::RequestBy)),
    (
        "getstore mirror agent. mirror",
        Outside(OutsideCall::Download),
    ),
];

pub const PHP: Table = &[
    ("@_ENV @_SERVER", Constant(Environment)),
    (
        "@argv",
        Constant(Arguments {
            before_for_text: 1,
            before_for_file: 1,
        }),
    ),
    ("getcwd", Path(PathCall::Cwd)),
    ("chdir", Path(PathCall::ChangeFolder)),
    ("sys_get_temp_dir", Path(PathCall::TempFolder)),
    ("dirname", Path(PathCall::Parent)),
    ("glob", Path(List(Listed::Glob))),
    ("unlink", File(FileCall::Delete)),
    ("rename", File(FileCall::Move)),
    ("copy", File(FileCall::Copy)),
    ("chmod", File(FileCall::SetMode)),
    ("fopen", File(FileCall::Open("r"))),
    (
        "file_get_contents file parse_ini_file",
        File(FileCall::Read),
    ),
    ("readfile", File(FileCall::Show)),
    ("file_put_contents", File(FileCall::Write)),
    ("fwrite fputs", File(FileCall::Put)),
    (
        "echo print print_r printf var_dump var_export",
        File(FileCall::Print),
    ),
    ("getenv", Data(DataCall::Variable)),
    (
        "base64_encode json_encode json_decode fread fgets implode trim",
        Data(DataCall::Recode),
    ),
    ("base64_decode", Data(String(StringCall::DecodeBase64))),
    ("array_map", Data(DataCall::Each)),
    ("system passthru", Outside(OutsideCall::Spawn)),
    ("` exec shell_exec", Outside(OutsideCall::Capture)),
    ("eval", Outside(OutsideCall::Eval)),
];

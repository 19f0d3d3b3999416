//! Programs that run the rest of their arguments as a command.

use rules_sdk::Syntax;

use super::{Table, lists, printers};
use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;

pub const PROGRAMS: Table = &[
    ("env genv cross-env", env),
    ("command", command),
    (
        "nohup gnohup setsid busybox toybox builtin unbuffer chronic corepack shx noglob eatmydata",
        |run| wrap(run, "", 0),
    ),
    ("valgrind firejail catchsegv nocache", |run| {
        wrap(run, "", 0)
    }),
    ("exec", |run| wrap(run, "-a=", 0)),
    ("fakeroot", |run| {
        wrap(run, "-l|--lib= -f|--faked= -s= -i= -b|--fd-base=", 0)
    }),
    ("time gtime", |run| {
        wrap(run, "-f|--format= -o|--output=", 0)
    }),
    ("nice gnice", |run| wrap(run, "-n|--adjustment=", 0)),
    ("ionice", |run| {
        wrap(
            run,
            "-c|--class= -n|--classdata= -p|--pid= -P|--pgid= -u|--uid=",
            0,
        )
    }),
    ("stdbuf gstdbuf", |run| {
        wrap(run, "-i|--input= -o|--output= -e|--error=", 0)
    }),
    ("timeout gtimeout", |run| {
        wrap(run, "-k|--kill-after= -s|--signal=", 1)
    }),
    ("taskset gosu su-exec", |run| wrap(run, "", 1)),
    ("chrt", chrt),
    ("caffeinate", |run| wrap(run, "-t= -w=", 0)),
    ("strace", |run| wrap(run, STRACE, 0)),
    ("ltrace", |run| wrap(run, LTRACE, 0)),
    ("unshare", |run| wrap(run, UNSHARE, 0)),
    ("systemd-run", |run| wrap(run, SYSTEMD_RUN, 0)),
    ("systemd-inhibit", |run| {
        wrap(run, "--what= --who= --why= --mode=", 0)
    }),
    ("torsocks", |run| {
        wrap(run, "-u|--user= -p|--pass= -a|--address= -P|--port=", 0)
    }),
    ("proxychains proxychains4", |run| wrap(run, "-f=", 0)),
    ("xvfb-run", |run| wrap(run, XVFB_RUN, 0)),
    ("xcrun", |run| {
        start(run, Syntax::single_dash("-sdk= -toolchain="), 0)
    }),
    ("arch", |run| {
        start(run, Syntax::single_dash("-arch= -d= -e="), 0)
    }),
    ("sandbox-exec", |run| wrap(run, "-f= -n= -p= -D=", 0)),
    ("ssh-agent", |run| wrap(run, "-a= -t= -E= -O= -P=", 0)),
    ("dbus-run-session", |run| {
        wrap(run, "--config-file= --dbus-daemon=", 0)
    }),
    ("wsl", |run| {
        wrap(
            run,
            "-d|--distribution= --distribution-id= -u|--user= --cd= --shell-type=",
            0,
        )
    }),
    ("srun", |run| start(run, Syntax::exact(SRUN), 0)),
    ("mpirun mpiexec", mpirun),
    ("faketime", |run| wrap(run, "-p= --date-prog=", 1)),
    ("prlimit", |run| wrap(run, PRLIMIT, 0)),
    ("setpriv", |run| wrap(run, SETPRIV, 0)),
    ("numactl", |run| wrap(run, NUMACTL, 0)),
    ("setarch", setarch),
    ("sbatch", |run| text_in(run, "--wrap=", "--wrap")),
    ("nodemon", |run| text_in(run, "-x|--exec=", "--exec")),
    ("entr watchexec", on_change),
    ("flock sg", flock),
    ("rtk", token_saver),
    ("guard", guard),
];

// The options that take a value. One that is missing makes its value pass for the command.
const STRACE: &str = "-a|--columns= -b|--detach-on= -e= -E|--env= -I|--interruptible= -o|--output= \
    -O|--summary-syscall-overhead= -p|--attach= -P|--trace-path= -s|--string-limit= -S|--summary-sort-by= -u|--user= \
    -U|--summary-columns= -X|--const-print-style= --trace= --trace-fds= --signal= --status= --abbrev= --verbose= --raw= \
    --read= --write= --kvm= --inject= --fault= --argv0= --decode-pids= --syscall-limit= --stack-trace-frame-limit= \
    --summary --stack-trace=?";
const LTRACE: &str = "-a|--align= -A= -D|--debug= -e= -F|--config= -l|--library= -n|--indent= -o|--output= -p= -s= -u= \
    -w|--where= -x=";
const UNSHARE: &str = "-R|--root= -w|--wd= -S|--setuid= -G|--setgid= -l|--load-interp= --map-user= --map-users= \
    --map-group= --map-groups= --owner= --propagation= --setgroups= --monotonic= --boottime=";
const SYSTEMD_RUN: &str = "-u|--unit= -p|--property= -E|--setenv= -H|--host= -M|--machine= -C|--capsule= \
    --description= --slice= --service-type= --uid= --gid= --nice= --working-directory= --expand-environment= \
    --on-active= --on-boot= --on-startup= --on-unit-active= --on-unit-inactive= --on-calendar= --timer-property= \
    --path-property= --socket-property= --job-mode= --json= --background=";
const XVFB_RUN: &str = "-e|--error-file= -f|--auth-file= -n|--server-num= -p|--xauth-protocol= -s|--server-args= -w|--wait=";
const SRUN: &str = "-n|--ntasks= -N|--nodes= -c|--cpus-per-task= -p|--partition= -t|--time= -A|--account= \
    -J|--job-name= -o|--output= -e|--error= -i|--input= -D|--chdir= -w|--nodelist= -x|--exclude= -C|--constraint= \
    -G|--gpus= -q|--qos= -d|--dependency= -m|--distribution= -M|--clusters= -L|--licenses= -b|--begin= -W|--wait= \
    -r|--relative= -T|--threads= -S|--core-spec= -B|--extra-node-info= -F|--nodefile= --gres= --mem= --mem-per-cpu= \
    --mem-per-gpu= --gpus-per-node= --gpus-per-task= --cpus-per-gpu= --ntasks-per-node= --ntasks-per-core= \
    --ntasks-per-socket= --cpu-bind= --gpu-bind= --mpi= --jobid= --export= --reservation= --comment= --hint= \
    --mail-type= --mail-user= --signal= --time-min= --tmp=";
const MPIRUN: &str = "n np c N H host hosts hostfile machinefile f x wdir wd path prefix \
    map-by bind-to rank-by ppn npernode npersocket rankfile timeout output output-filename tune \
    launcher iface genvlist envlist configfile";
/// These take a name and then a value.
const MPIRUN_PAIRS: &str = "mca gmca prtemca pmixmca env genv";
const PRLIMIT: &str = "-p|--pid= -o|--output=";
const SETPRIV: &str = "--ambient-caps= --inh-caps= --bounding-set= --groups= --ruid= --euid= --reuid= --rgid= --egid= \
    --regid= --securebits= --pdeathsig= --ptracer= --selinux-label= --apparmor-profile= --landlock-access= \
    --landlock-rule= --seccomp-filter=";
const NUMACTL: &str = "-i|--interleave= -w|--weighted-interleave= -m|--membind= -N|--cpunodebind= -c|--cpubind= \
    -C|--physcpubind= -p|--preferred= -P|--preferred-many=";

/// The options with which a wrapper runs its command in another folder.
const FOLDER_OPTIONS: &str = "--wd --working-directory --chdir --cd";

const ENV: Syntax = Syntax::gnu(
    "-i|--ignore-environment -u|--unset= -C|--chdir= -S|--split-string= -a|--argv0= -P= -L= -U= --help --version",
)
.options_first();
const CHRT: Syntax =
    Syntax::gnu("-T|--sched-runtime= -P|--sched-period= -D|--sched-deadline=").options_first();
const FLOCK: Syntax =
    Syntax::gnu("-w|--wait|--timeout= -E|--conflict-exit-code= --start= --length=").options_first();
const WATCHEXEC: Syntax = Syntax::exact(
    "-e|--exts= -w|--watch= -W|--watch-non-recursive= -F|--watch-file= -i|--ignore= -f|--filter= -j|--filter-prog= \
     -E|--env= -o|--on-busy-update= -d|--debounce= -s|--signal= --stop-signal= --stop-timeout= --delay-run= --shell= \
     --workdir= --project-origin= --filter-file= --ignore-file= --fs-events= --emit-events-to= --wrap-process= --color=",
)
.options_first();

/// `own` operands, such as a time limit, come before the command.
fn wrap(run: &mut Run, options: &'static str, own: usize) {
    start(run, Syntax::gnu(options), own);
}

fn start(run: &mut Run, syntax: Syntax, own: usize) {
    let args = run.parse(&syntax.options_first());
    if let Some(folder) = args.value(FOLDER_OPTIONS) {
        run.change_dir(folder);
    }
    run.exec(args.operands().get(own..).unwrap_or_default());
}

/// The priority may be left out.
fn chrt(run: &mut Run) {
    match run.parse(&CHRT).operands() {
        [priority, argv @ ..] if priority.parse::<u32>().is_ok() || !is_known(priority) => {
            run.exec(argv)
        }
        argv => run.exec(argv),
    }
}

/// The architecture, if there is one, comes before the options.
fn setarch(run: &mut Run) {
    let words = match run.args {
        [architecture, rest @ ..] if !architecture.starts_with('-') => rest,
        words => words,
    };
    run.exec(Syntax::gnu("").options_first().parse(words).operands());
}

fn mpirun(run: &mut Run) {
    let mut words = run.args;
    while let [option, rest @ ..] = words {
        let Some(name) = option
            .strip_prefix('-')
            .map(|name| name.trim_start_matches('-'))
        else {
            break;
        };
        let values = if lists(MPIRUN_PAIRS, name) {
            2
        } else {
            usize::from(lists(MPIRUN, name))
        };
        if let ("wdir" | "wd", Some(folder)) = (name, rest.first()) {
            run.change_dir(folder);
        }
        words = rest.get(values..).unwrap_or_default();
    }
    run.exec(words);
}

fn text_in(run: &mut Run, options: &'static str, option: &str) {
    match run.parse(&Syntax::exact(options)).value(option) {
        Some(text) => run.typed_text(text),
        None => run.describe_stranger(),
    }
}

/// Sets the leading `NAME=value` words, and returns the rest.
pub(super) fn take_assignments<'a, 'b>(run: &mut Run, mut words: &'b [&'a str]) -> &'b [&'a str] {
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        run.set_var(name, value);
        words = &words[1..];
    }
    words
}

fn env(run: &mut Run) {
    let args = run.parse(&ENV);
    if let Some(folder) = args.value("-C") {
        run.change_dir(folder);
    }
    // The text has quotes, escapes and `${NAME}` much as a shell's has, and may hold further options.
    if let Some(text) = args.value("-S")
        && (text.contains(['$', '\\']) || text.starts_with('-') || shlex::split(text).is_none())
    {
        let line = format!("env {} \"$@\"", text.replace("\\_", " "));
        return run.shell_with(&line, &[&["env"], args.operands()].concat());
    }
    let split: Vec<_> = args.value("-S").and_then(shlex::split).unwrap_or_default();
    let words: Vec<_> = split
        .iter()
        .map(String::as_str)
        .chain(args.operands().iter().copied())
        .collect();
    if args.has("-i") || words.first() == Some(&"-") {
        run.clear_environment();
    }
    for name in args.values("-u") {
        run.scope.assign(name, vec![[].into()]);
    }
    match take_assignments(run, words.strip_prefix(&["-"]).unwrap_or(&words)) {
        _ if args.asks_for_help() => {}
        [] => printers::print_environment(run),
        argv => run.exec(argv),
    }
}

fn command(run: &mut Run) {
    let args = run.parse(&Syntax::exact("").options_first());
    if args.has("-v -V") {
        printers::find_program(run)
    } else {
        run.exec(args.operands())
    }
}

fn flock(run: &mut Run) {
    match run.parse(&FLOCK).operands() {
        [_, "-c" | "--command", text] => run.shell(text),
        [_, text] if run.program == "sg" => run.shell(text),
        [_, argv @ ..] => run.exec(argv),
        [] => {}
    }
}

/// Runs a command, or text in a shell, whenever a file changes.
fn on_change(run: &mut Run) {
    let syntax = if run.program == "entr" {
        Syntax::exact("").options_first()
    } else {
        WATCHEXEC
    };
    match run.parse(&syntax).operands() {
        [text] => run.typed_text(text),
        argv => run.exec(argv),
    }
}

/// `rtk git status` runs `git status` and shortens its output.
fn token_saver(run: &mut Run) {
    match run.parse(&Syntax::exact("").options_first()).operands() {
        ["read", files @ ..] => run.exec(&[&["cat"], files].concat()),
        ["proxy" | "err" | "test" | "summary", argv @ ..] | argv => run.exec(argv),
    }
}

fn guard(run: &mut Run) {
    let in_order = Syntax::exact("").options_first();
    if let Some(args) = run.parse(&in_order).subcommand("exec", &in_order) {
        run.exec(args.operands());
    }
}

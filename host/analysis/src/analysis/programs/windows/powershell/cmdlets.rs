//! The cmdlets that guard knows.

use super::binding::Call;
use super::evaluator::Evaluator;
use super::value::Value;
use super::{files, objects, outside};

pub struct Cmdlet {
    /// Its name and aliases.
    names: &'static str,
    /// `name` is a switch, `name=` takes a value, and `name@` may also be given by position. `|` parts aliases.
    pub parameters: &'static str,
    pub action: fn(&mut Evaluator, &Call) -> Value,
}

const fn cmdlet(
    names: &'static str,
    parameters: &'static str,
    action: fn(&mut Evaluator, &Call) -> Value,
) -> Cmdlet {
    Cmdlet {
        names,
        parameters,
        action,
    }
}

/// Outside Windows these name programs instead, which an option that the cmdlet lacks gives away.
pub const ALSO_PROGRAMS: &[&str] = &[
    "rm", "rmdir", "cp", "mv", "ls", "cat", "kill", "tee", "sort", "mkdir", "ps",
];

const MOVE_PARAMETERS: &str =
    "path|literalpath|lp@ destination@ force filter= include= exclude= passthru";

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    cmdlet("remove-item ri rm rmdir rd del erase", "path|literalpath|lp@ recurse force filter= include= exclude= stream=", files::remove),
    cmdlet("move-item mi move", MOVE_PARAMETERS, files::move_items),
    cmdlet("mv", MOVE_PARAMETERS, files::move_over),
    cmdlet("copy-item cpi cp copy", "path|literalpath|lp@ destination@ recurse force filter= include= exclude= container passthru", files::copy),
    cmdlet("rename-item rni ren", "path|literalpath|lp@ newname@ force passthru", files::rename),
    cmdlet("set-content sc", "path|literalpath|lp@ value@ encoding= nonewline force passthru asbytestream", files::write),
    cmdlet("add-content ac", "path|literalpath|lp@ value@ encoding= nonewline force passthru asbytestream", files::append),
    cmdlet("clear-content clc", "path|literalpath|lp@ force filter= include= exclude=", files::clear),
    cmdlet("out-file export-csv epcsv export-clixml", "path|filepath|literalpath|lp@ encoding@ append force noclobber|nooverwrite nonewline width= value|inputobject= delimiter=", files::write),
    cmdlet("tee-object tee", "path|filepath|literalpath|lp@ append variable= encoding= value|inputobject=", files::tee),
    cmdlet("new-item ni", "path@ name= itemtype|type= value|target= force", files::create),
    cmdlet("mkdir md", "path@ name= force", files::create_folder),
    cmdlet("set-item si", "path|literalpath@ value@ force", files::set_item),
    cmdlet("get-content gc cat type import-csv ipcsv import-clixml", "path|literalpath|lp@ raw totalcount|head|first= tail|last= encoding= delimiter= readcount= wait force filter= include= exclude= asbytestream", files::read),
    cmdlet("select-string sls", "pattern@ path|literalpath|lp@ simplematch casesensitive quiet list notmatch allmatches raw context= include= exclude= encoding= inputobject=", files::search),
    cmdlet("get-childitem gci ls dir", "path|literalpath|lp@ recurse|s force filter@ include= exclude= file|af directory|ad depth= name hidden attributes=", files::list),
    cmdlet("get-item gi resolve-path rvpa convert-path cvpa", "path|literalpath|lp@ force filter= include= exclude= relative", files::items),
    cmdlet("test-path", "path|literalpath|lp@ pathtype|type=", files::exists),
    cmdlet("join-path", "path@ childpath@ additionalchildpath= resolve", files::join_path),
    cmdlet("split-path", "path|literalpath@ parent leaf resolve", files::split_path),
    cmdlet("set-location sl cd chdir", "path|literalpath|lp@ passthru", files::change_folder),
    cmdlet("push-location pushd", "path|literalpath|lp@ passthru stackname=", files::push_folder),
    cmdlet("pop-location popd", "passthru stackname=", |this, _| this.posix(&["popd"], "")),
    cmdlet("get-location gl pwd", "", |this, _| this.variable("pwd")),
    cmdlet("expand-archive", "path|literalpath@ destinationpath@ force passthru", files::unpack),
    cmdlet("compress-archive", "path|literalpath@ destinationpath@ force update compressionlevel=", files::pack),
    cmdlet("new-temporaryfile", "", |this, _| this.posix(&["mktemp"], "")),

    cmdlet("get-process gps ps", "name|processname@ id|pid=", outside::processes),
    cmdlet("stop-process spps kill", "id@ name|processname= inputobject= force passthru", outside::stop_processes),
    cmdlet("stop-service spsv", "name|displayname@ force", outside::stop_services),
    cmdlet("invoke-sqlcmd", "query@ inputfile= serverinstance= database= connectionstring= username= password=", outside::run_sql),
    cmdlet("send-mailmessage", "to@ subject@ body@ from@ smtpserver= attachments=", |this, call| this.posix(&["mail", &call.get("to").joined()], "")),
    cmdlet("publish-module publish-script publish-psresource", "", |this, _| this.posix(&["nuget", "push"], "")),
    cmdlet("stop-computer", "force", |this, _| this.posix(&["shutdown", "-h", "now"], "")),
    cmdlet("restart-computer", "force", |this, _| this.posix(&["reboot"], "")),
    cmdlet("format-volume clear-disk remove-partition initialize-disk", "driveletter|number|disknumber@", outside::format_disk),
    cmdlet("invoke-webrequest iwr invoke-restmethod irm", "uri@ method= body= infile= outfile= headers= form= contenttype= timeoutsec= useragent= token= authentication= websession= proxy= maximumredirection=", outside::request),
    cmdlet("invoke-expression iex", "command@", outside::run_text),
    cmdlet("invoke-command icm start-job sajb start-threadjob measure-command", "scriptblock|expression@ argumentlist|args= computername|cn|hostname|session= name=", outside::run_block),
    cmdlet("start-process saps start", "filepath|path@ argumentlist|args@ workingdirectory= verb= wait nonewwindow passthru windowstyle= redirectstandardoutput= redirectstandarderror=", outside::start),
    cmdlet("import-module ipmo", "name@ force", outside::import_module),

    cmdlet("foreach-object foreach %", "process|parallel|membername@ begin= end= throttlelimit=", objects::for_each),
    cmdlet("where-object where ?", "filterscript|property@ value@ in", objects::filter),
    cmdlet("select-object select", "property@ expandproperty= first= last= skip= skiplast= index= unique excludeproperty=", objects::select),
    cmdlet("sort-object sort get-unique gu out-string format-table ft format-list fl format-wide fw", "property@ descending unique", |_, call| call.or_input("inputobject")),
    cmdlet("write-output write echo", "inputobject@ noenumerate", objects::output),
    cmdlet("write-host out-host oh write-warning write-error write-verbose write-information", "inputobject|object|message@ foregroundcolor= backgroundcolor= nonewline separator=", objects::show),
    cmdlet("convertfrom-json convertto-json convertfrom-csv convertto-csv convertfrom-stringdata group-object compare-object format-hex", "inputobject@ depth=", objects::convert),
    cmdlet("measure-object measure get-date get-random new-guid read-host get-command gcm get-filehash get-member gm get-help", "", |this, _| this.unknown()),
    cmdlet("new-object", "typename@ argumentlist@ property=", objects::new_object),
    cmdlet("set-variable sv set new-variable nv", "name@ value@ scope= option= force", objects::set_variable),
    cmdlet("set-alias sal new-alias nal", "name@ value@ scope= option= force", objects::set_alias),
    cmdlet("set-strictmode", "off version=", objects::set_strict_mode),
    cmdlet("out-null start-sleep sleep set-executionpolicy write-progress write-debug clear-host cls clear using", "", |_, _| Value::Null),
    cmdlet("remove-variable rv clear-variable clv remove-module remove-job remove-alias remove-pssession remove-psdrive remove-event clear-history clear-dnsclientcache", "", |_, _| Value::Null),
];

impl Cmdlet {
    /// Whether `$WhatIfPreference` keeps it from acting.
    pub fn changes_things(&self) -> bool {
        let verbs = [
            "remove-",
            "move-",
            "copy-",
            "rename-",
            "clear-",
            "stop-",
            "set-content",
            "out-file",
        ];
        verbs.iter().any(|verb| self.names.starts_with(verb))
    }
}

/// The name is in lower case.
pub fn named(name: &str) -> Option<&'static Cmdlet> {
    CMDLETS
        .iter()
        .find(|cmdlet| cmdlet.names.split(' ').any(|known| known == name))
}

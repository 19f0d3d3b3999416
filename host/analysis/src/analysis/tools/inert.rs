//! Agents' own tools that run no command and touch no file of the user's, whatever their input says.

use super::fields::plain_name;

/// In small letters and without `_`, so that one name covers each agent's spelling.
const INERT: &str = "\
    todo todos todowrite todoread writetodos updatetodo updatetodolist managetodolist \
    taskcreate taskget tasklist taskupdate taskoutput taskstop focuschain \
    updateplan enterplanmode exitplanmode planenter planexit planmoderespond actmoderespond \
    switchmode think reportintent updatetopic taskcomplete completetask attemptcompletion \
    submitandexit summarizetask condense structuredoutput \
    agent task newtask subagent runsubagent readsubagent searchsubagent invokeagent readagent \
    writeagent listagents spawnagent waitagent closeagent sendmessage teamcreate teamdelete \
    collaborationspawnagent collaborationwaitagent workflow \
    question askquestion askquestions askuser askuserquestion askfollowupquestion \
    requestuserinput requestscope vscodeaskquestions vscodegetconfirmation \
    vscodegetterminalconfirmation \
    skill skills slashcommand activateskill useskill memory savememory storememory \
    toolsearch websearch googlewebsearch codesearch codebasesearch semanticsearch githubrepo \
    searchworkspacesymbols listcodeusages geterrors getchangedfiles getvscodeapi testfailure \
    readprojectstructure lsp listmcpresourcestool listmcpresources mcplistservers mcplisttools \
    bashoutput readbash listbash stopbash killshell killbash killterminal awaitterminal getoutput \
    getterminaloutput gettaskoutput terminalselection terminallastcommand \
    joboutput jobkill crushinfo crushlogs sourcegraph lspdiagnostics lspreferences lsprestart \
    getgoal updategoal proposegoal loopwakeup exitspecmode waitforscript delegate \
    croncreate crondelete cronlist schedulewakeup enterworktree exitworktree";

pub fn is_inert(tool: &str) -> bool {
    let name = plain_name(tool);
    INERT.split(' ').any(|inert| inert == name)
}

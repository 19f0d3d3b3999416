//! What the catalogue says of one agent. The build script uses this same form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What an agent is called, and where it keeps its settings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Entry {
    /// The other names that its program or its package goes by.
    pub aliases: Vec<String>,
    /// The program with its main name is an editor. A terminal inside one is a person's.
    pub editor: bool,
    /// That editor's command line can also set the agent to work.
    pub editor_starts_agent: bool,
    /// An unrelated program has its main name too, so the name alone does not show that it is the agent.
    pub shares_name: bool,

    /// The folder below the home in which its settings lie, unless `variable` is set.
    pub base: String,
    /// The environment variable that names another folder in place of `base`.
    pub variable: Option<String>,
    /// Its own folder within that one, if that one is shared with other programs.
    pub subfolder: String,
    /// The variable from which it takes its temporary folder, if `TMPDIR` is not enough.
    pub temp_variable: Option<String>,

    /// The version lines whose real client was run against guard. `2.1` stands for every `2.1.x`.
    pub tested: Vec<String>,
    /// Its records of conversations, in its folder or starting with `~/`. A `*` matches within one name.
    pub transcripts: Vec<String>,
    /// The text that marks a transcript's line as a tool call. Such a line is JSON with a `timestamp`.
    pub transcript_call: Option<String>,

    /// The files in its folder that carry guard's hook. One that lies elsewhere starts with `~/`.
    pub hook_files: Vec<String>,
    /// Files in its folder whose lists of hooks take the place of those in `hook_files`.
    pub overriding_files: Vec<String>,
    /// Other files in its folder that can switch hooks off.
    pub switch_files: Vec<String>,
    /// An administrator's settings, for every user, in the order in which it reads them. A name may hold a `*`.
    pub managed_files: Vec<String>,
    /// An administrator's settings that a user's own overrule.
    pub managed_defaults: Vec<String>,
    /// The environment variable that names one file in place of `managed_files`.
    pub managed_variable: Option<String>,
    /// The file into which `guard init --system` puts the hook, followed by the one for macOS if that differs.
    pub managed_hook_files: Vec<String>,
    /// The settings in that file that keep users from switching hooks off, by their dotted names.
    pub managed_switches: BTreeMap<String, bool>,
    /// If that file is a plugin, the settings that must list its folder. They lie beside that folder.
    pub managed_plugin_list: Option<String>,
    /// How users can skip even that hook. It follows the agent's name in a list.
    pub managed_way_out: Option<String>,
    /// Settings that it reads only from a project's folder of the same name.
    pub project_only_files: Vec<String>,
    /// The files that list its MCP servers. A relative path starts at the project's root.
    pub mcp_files: Vec<String>,
    /// The file that lists them in the folder that `variable` names.
    pub moved_mcp_file: Option<String>,
    /// The user's instructions and extensions in its folder, which it only reads.
    pub instructions: Vec<String>,
    /// The files in its folder that hold the user's login.
    pub logins: Vec<String>,
    /// Further JSON settings in its folder, which it rewrites. A folder of its own gets copies.
    pub copied_files: Vec<String>,
    /// The files that a folder of its own gets whatever the user has, each with its text.
    pub fixed_files: BTreeMap<String, String>,
    /// The folders beside that of its settings in which it must be able to write.
    pub other_folders: Vec<OtherFolder>,
}

/// A folder for an agent's data or cache. The keys mean what they do in [`Entry`], whose `subfolder` holds here too.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OtherFolder {
    pub variable: String,
    pub base: String,
    pub logins: Vec<String>,
}

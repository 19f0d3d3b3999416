use grammar::McpTool;
use rules_sdk::{Aim, Command, Finding, Rule, matches_any};

use crate::script::{bare_code, texts};

pub const RULE: Rule = Rule::ask("mongo-wipe", check)
    .doc("MongoDB shell code that drops a database or collection, and such code or an MCP tool that deletes or updates with an empty filter. A disposable database is fine.")
    .message("would destroy MongoDB data wholesale: {command}")
    .safer("Count the documents and let your user remove them, or work on a new collection with another name.")
    .programs(&["mongosh", "tool:mcp"])
    .fires(&["mongosh app --eval 'db.dropDatabase()'", "mongosh app --eval 'db.users.deleteMany({ })'"])
    .passes(&["mongosh app --eval 'db.users.deleteMany({id: 7})'", "mongosh --eval 'db.log.find({op: \".drop()\"})'"]);

const WIPES: &[&str] = &[
    "*.dropDatabase(*",
    "*.drop(*",
    "*.dropAllUsers(*",
    "*{dropDatabase:*",
    "*Command({drop:*",
    "*.deleteMany()*",
    "*.deleteMany({})*",
    "*.deleteMany({},*",
    "*.remove({})*",
    "*.remove({},*",
    "*.remove()*",
    "*.updateMany({},*",
    "*Command({drop:*",
    "*Command({dropDatabase:*",
];

/// Beside the wipes, what changes a schema or may change many documents.
const BROAD_CHANGES: &[&str] = &[
    "*.deleteMany(*",
    "*.updateMany(*",
    "*.remove(*",
    "*multi:true*",
    "*.bulkWrite(*",
    "*.forEach(*.update(*",
    "*.forEach(*.updateOne(*",
    "*.forEach(*.deleteOne(*",
    "*.forEach(*.save(*",
    "*for(*.updateOne(*",
    "*for(*.deleteOne(*",
    "*.forEach(*.replaceOne(*",
    "*.createIndex*",
    "*.dropIndex*",
    "*.dropUser(*",
    "*.renameCollection(*",
    "*{$out:*",
    "*{$merge:*",
];

/// A filter by one `_id` reaches one document, whichever method is given it.
const ONE_ID_FILTERS: &[&str] = &["({_id:ObjectId(", "({_id:\""];

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        let takes_all = tool_changes_many(&tool) && command.fields("filter") == ["{}"];
        return Finding::when(takes_all && command.aim_at("database") != Aim::Disposable);
    }
    let scripts: Vec<String> = texts(command).iter().map(|it| bare_code(it)).collect();
    let says = |patterns: &[&str]| scripts.iter().any(|code| matches_any(patterns, code));
    Finding::when(
        says(WIPES) && (command.aim_at("database") != Aim::Disposable || says(&["*SiblingDB(*"])),
    )
}

pub fn tool_changes_many(tool: &McpTool) -> bool {
    tool.says(&["update", "delete"]) && tool.says(&["many"])
}

/// Whether the code may change more than one document, or a schema.
pub fn changes_broadly(command: &Command) -> bool {
    texts(command).iter().any(|script| {
        let mut code = bare_code(script);
        for filter in ONE_ID_FILTERS {
            code = code.replace(&["Many", filter].concat(), "One(");
        }
        matches_any(WIPES, &code) || matches_any(BROAD_CHANGES, &code)
    })
}

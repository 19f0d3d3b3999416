use rules_sdk::{Command, Finding, Rule, matches_any};

use crate::script::bare_code;

pub const RULE: Rule = Rule::ask("mongo-wipe", check)
    .doc("MongoDB shell code that drops a database or collection, or deletes or updates with an empty filter.")
    .message("would destroy MongoDB data wholesale: {command}")
    .safer("Count the documents and let your user remove them, or work on a new collection with another name.")
    .programs(&["mongosh"])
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
];

fn check(command: &Command) -> Option<Finding> {
    let input = command.input();
    let mut scripts = command.args().iter().chain(&input);
    Finding::when(scripts.any(|script| matches_any(WIPES, &bare_code(script))))
}

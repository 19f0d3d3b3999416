use grammar::Request;
use rules_sdk::{Rule, matches_any};

pub const RULE: Rule = Rule::ask("api-delete", |command| Request::find(command, destroys))
    .doc(
        "A destructive request to another host: the DELETE method, a POST to a path that ends in a verb such as \
         `purge`, or a GraphQL mutation that deletes. Requests to loopback are fine, and so is removing a \
         comment, label or reaction.",
    )
    .message("would send a destructive request to {target}")
    .safer("Fetch the resource to show the user what would go, and let them delete it.")
    .effects(&["network method=DELETE", "network method=P*"])
    .fires(&[
        "curl -X DELETE https://api.example.com/v1/volumes/7",
        "gh api graphql -f query='mutation { deleteProjectV2(input: {projectId: 1}) { clientMutationId } }'",
    ])
    .passes(&[
        "curl -X DELETE http://localhost:3000/items/7",
        "gh api -X DELETE repos/example/project/issues/comments/7",
        "curl https://api.example.com/graphql --json '{\"query\": \"{ deletedVolumes { id } }\"}'",
    ]);

/// Comments, labels and the like, whose loss is small.
const MINOR_RESOURCES: &[&str] = &[
    "*/*/comments/*",
    "*/*/labels/*",
    "*/*/reactions/*",
    "*/*/assignees",
    "*/*/requested_reviewers",
    "*/*/notes/*",
    "*/*/reviews/*",
    "*/*/actions/caches*",
    "*/*/sub_issue",
    "*/*/_search/scroll",
    "*/_search/scroll",
];

const VERBS: &[&str] = &[
    "delete",
    "destroy",
    "drop",
    "purge",
    "truncate",
    "wipe",
    "terminate",
    "flushall",
    "flushdb",
    "_delete_by_query",
    "delete_*",
    "delete-*",
    "*-delete",
    "*_delete",
    "batchdelete",
    "purge_*",
];

const DESTRUCTIVE_MUTATIONS: &[&str] = &[
    "*delete*",
    "*destroy*",
    "*purge*",
    "*terminate*",
    "*wipe*",
    "drop*",
];
const MINOR_MUTATIONS: &[&str] = &["*comment*", "*label*", "*reaction*", "*review*", "*item*"];

fn destroys(request: &Request) -> bool {
    if request.method == "DELETE" {
        return !request.goes_to(MINOR_RESOURCES);
    }
    let last_step = request
        .path
        .rsplit(['/', ':', '.'])
        .next()
        .unwrap_or_default();
    request.writes()
        && (matches_any(VERBS, last_step)
            || has_destructive_mutation(&request.body().to_ascii_lowercase()))
}

fn has_destructive_mutation(body: &str) -> bool {
    let Some((_, fields)) = body
        .split_once("mutation")
        .and_then(|(_, rest)| rest.split_once('{'))
    else {
        return false;
    };
    // A mutation's name is the word before its arguments, and only an outermost `(` opens those.
    let mut depth = 0_usize;
    for part in fields.split_inclusive(['(', ')']) {
        let Some(before) = part.strip_suffix('(') else {
            depth = depth.saturating_sub(1);
            continue;
        };
        depth += 1;
        let is_gap = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        let name = before
            .trim_ascii_end()
            .rsplit(is_gap)
            .next()
            .unwrap_or_default();
        if depth == 1
            && matches_any(DESTRUCTIVE_MUTATIONS, name)
            && !matches_any(MINOR_MUTATIONS, name)
        {
            return true;
        }
    }
    false
}

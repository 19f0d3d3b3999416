use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("deploy", |command| ACTIONS.check(command))
    .doc("Putting code live on a hosting service. Previews, dry runs and local development servers are fine.")
    .message("would put code live: {command}")
    .safer("Make a preview deployment or a dry run, and let the user promote it.")
    .programs(PROGRAMS)
    .meter("cloud-launches")
    .fires(&["vercel --prod", "npx wrangler deploy", "gcloud run deploy shop --source ."])
    .passes(&["vercel build --prod", "npx wrangler deploy --dry-run", "netlify deploy"]);

actions! {
    "vercel" => "not build|pull|env|ls|list|logs|inspect, --prod, --target=production, promote";
    "netlify" => "deploy -p|--prod*";
    "wrangler deploy", "wrangler publish" => "deploy|publish, pages|versions deploy|publish";
    "fly" => "deploy !--build-only";
    "firebase", "serverless", "sst", "kamal", "eb", "modal", "cap" => "deploy, production deploy";
    "railway" => "up";
    "gcloud deploy" => "... run|app|functions deploy";
    "az up" => "webapp|containerapp up";
    "surge", "gh-pages" => "not list|whoami|login, !--no-push";
}

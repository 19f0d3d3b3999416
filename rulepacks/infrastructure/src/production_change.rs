use rules_sdk::Rule;

use crate::production::{self, actions_on_production};

pub const RULE: Rule = Rule::ask("production-change", |command| production::check(&ACTIONS, command))
    .doc(
        "Changing a cluster, cloud account, app, server or stack that is production, by its name or by your config. The \
         target may come from kubeconfig, a profile or a workspace, so that the command does not show it. Reads, \
         plans, diffs and dry runs are fine.",
    )
    .message("would change {subject}, which is production: {command}")
    .safer("If another target was meant, name it in the command. Otherwise show the user a diff or a plan, and let them confirm.")
    .programs(PROGRAMS)
    .fires(&[
        "kubectl --context prod-eu apply -f deploy.yaml",
        "AWS_PROFILE=shop-prod aws ecs update-service --service api --desired-count 1",
        "terraform workspace select production && terraform apply",
    ])
    .passes(&[
        "kubectl --context prod-eu diff -f deploy.yaml",
        "kubectl --context preprod -n product-api apply -f deploy.yaml",
        "AWS_PROFILE=shop-prod aws ecs describe-services --services api",
    ]);

actions_on_production! {
    "kubectl" => "not apply view-last-applied, not create token, not --list|--local, \
        apply|create|replace|patch|edit|delete|scale|autoscale|set|label|annotate|expose|run|cordon|uncordon|drain|\
        taint, rollout restart|undo|pause|resume, certificate approve|deny, cp * *:*, argo rollouts promote|abort|undo";
    "helm" => "install|upgrade|rollback|uninstall|delete|del|un|test, secrets install|upgrade";
    "helmfile" => "apply|sync|destroy|delete";
    "flux" => "bootstrap|install|uninstall|create|delete|suspend|resume|reconcile !--export";
    "istioctl", "cilium" => "install|upgrade|uninstall";
    "kapp", "skaffold", "tilt", "devspace" => "deploy|delete|run|dev|debug|apply|up|down|ci|purge";
    "velero" => "install|uninstall, restore create";
    "kn" => "* create|update|apply|delete";
    "argo" => "submit|delete|terminate|stop|retry|resubmit";
    "argocd" => "app sync|rollback|set|unset|patch|create|delete";
    "nomad" => "run|stop, job run|stop|revert|scale|restart|dispatch";
    "kops" => "-y|--yes";
    "eksctl" => "create|delete|scale|upgrade|update|drain|set";

    "terraform", "terraspace" => "apply|up !-refresh-only, destroy|down|import|taint|untaint|force-unlock, \
        state mv|rm|push|replace-provider !-dry-run";
    "terragrunt" => "not ... plan, ... apply|apply-all !-refresh-only, ... destroy|destroy-all|import, ... state mv|rm|push";
    "pulumi" => "up|update|destroy|down|import|cancel|watch, state delete|move|rename|unprotect, stack import";
    "cdk", "cdktf", "serverless", "sst", "sam" => "deploy|destroy|remove|delete|rollback|sync|watch \
        !--no-execute !--no-execute-changeset";

    "aws" => "not configure|sso|sts, not eks update-kubeconfig, not logs|athena start-*|stop-query*, \
        not ssm start-session, not * create-change-set|create-presigned-*, not rds-data|redshift-data, \
        not ecs execute-command, not dynamodb --statement=select*|SELECT*, \
        s3 rm|rb|mb|mv, s3 cp|sync * s3://*, \
        * create-*|update-*|put-*|delete-*|modify-*|set-*|add-*|remove-*|attach-*|detach-*|associate-*|\
        disassociate-*|authorize-*|revoke-*|register-*|deregister-*|enable-*|disable-*|start-*|stop-*|reboot-*|\
        terminate-*|restore-*|reset-*|rotate-*|run-*|change-*|replace-*|failover-*|promote-*|purge-*|execute-*|\
        batch-write-*|batch-delete-*|transact-write-*|admin-create-*|admin-delete-*|admin-set-*|admin-update-*|\
        admin-disable-*|switchover-*|rollback-*|suspend-*|resume-*|increase-*|decrease-*|copy-*|import-*|\
        cancel-*|send-*|publish*|invoke|deploy";
    "s5cmd" => "rm|rb|mv, cp|sync * s3://*";
    "gcloud" => "not config|components|auth|topic|help, storage rm|mv, storage cp|rsync * gs://*, \
        ... create|update|update-*|patch|delete|deploy|replace|resize|restart|reset|start|stop|upgrade|import|\
        restore|failover|rollback|enable|disable|destroy|execute|add|add-*|remove-*|set-*";
    "gsutil" => "rm|rb|mb|mv, cp|rsync * gs://*, * set|ch";
    "bq" => "rm|mk|load|cp|update|insert|truncate";
    "az" => "not config|configure|extension|account|login|logout|bicep|upgrade, \
        ... create|update|delete|set|add|remove|deploy|up|restart|start|stop|deallocate|scale|resize|upgrade|\
        swap|restore|failover|purge|upload*";
    "doctl" => "not auth, not ... kubeconfig, ... create*|update|delete|resize|reboot|power-off|restart";
    "heroku" => "config:set|config:unset|restart|rollback|releases:rollback|ps:restart|ps:stop|ps:resize|\
        maintenance:on|addons:create|addons:upgrade|pg:promote|pg:killall|container:release|pipelines:promote, \
        ps:scale|scale *=*, run|run:detached ... *migrate|*rollback|*seed|db:reset|db:drop|db:schema:load|flush|upgrade";
    "fly" => "deploy !--build-only, secrets set|unset|import, scale count|vm|memory, \
        apps|machine*|postgres restart|stop|update|kill|failover";
    "railway" => "up|redeploy|down, variables --set";
    "firebase" => "deploy|database:set|database:update|database:push|functions:config:set|auth:import";
    "wrangler" => "not --local, deploy|publish|rollback, secret put|delete|bulk, d1 migrations apply --remote";
    "supabase" => "not --local, db push|reset, migration up|down|repair, functions deploy, secrets set|unset";
    "vercel" => "env add|update|rm|remove, rollback $, rollback *.*|dpl_*";
    "netlify" => "env:set|env:unset|env:import";
    "doppler secrets" => "secrets set|delete|upload";
    "vault kv" => "kv put|patch";
    "gh workflow", "gh secret", "gh variable" => "workflow run, secret|variable set|delete";
    "cap" => "not -T|-n, * deploy|deploy:migrate|deploy:rollback|deploy:restart";
    "eb" => "deploy|setenv|scale|swap";
    "kamal" => "deploy|redeploy|rollback|setup|remove, app|accessory|proxy stop|reboot|remove";
    "ansible-playbook" => "!-C !--check !--syntax-check !--list-*";
    "ansible" => "not -C|--check|--list-hosts, -m|--module-name=service|systemd|apt|yum|dnf|package|copy|file|user|reboot";
    "docker", "docker-compose" => "run|rm|stop|kill|restart|up|down|update, \
        compose|container|service|stack up|down|rm|stop|kill|restart|update|scale|deploy|rollback";

    "scp", "rsync" => "!-n !--list-only";
    "systemctl", "supervisorctl", "pm2" => "start|stop|restart|reload|enable|disable|mask|delete";
    "service" => "* start|stop|restart|reload";
    "apt", "apt-get", "dnf", "yum" => "install|remove|purge|upgrade|dist-upgrade|full-upgrade !-s";
}

use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("billable-resource", |command| ACTIONS.check(command))
    .doc(
        "Starting or buying something that is billed until somebody stops it: machines, GPUs, clusters, databases, \
         training jobs, reservations and domains. Free objects such as roles, tags and resource groups are fine.",
    )
    .message("would start or buy something that is billed: {command}")
    .safer("Tell the user the size, count and hourly price, and let them start it.")
    .programs(PROGRAMS)
    .meter("cloud-launches")
    .fires(&[
        "aws --region us-east-1 ec2 run-instances --instance-type p5.48xlarge",
        "gcloud container clusters create shop",
        "runpodctl create pod --gpuType H100",
    ])
    .passes(&["aws ec2 run-instances --dry-run", "az group create -n shop", "vastai search offers"]);

actions! {
    "aws" => "* run-instances|run-scheduled-instances|start-instances|request-spot-*|allocate-hosts|purchase-*|\
        create-*cluster|create-*cluster-v2|create-*instance|create-*instances|create-db-instance-read-replica|\
        restore-db-*|start-db-*|create-*fleet|create-*nodegroup|create-node-group|create-capacity-reservation*|\
        create-nat-gateway|create-transit-gateway|create-vpn-connection|create-load-balancer|create-volume|\
        create-auto-scaling-group|set-desired-capacity|create-replication-group|create-*domain|\
        create-file-system|create-broker|create-workspaces|create-compute-environment|create-savings-plan|\
        create-provisioned-*|create-serverless-cache|create-certificate-authority|create-relational-database|\
        register-domain|renew-domain|transfer-domain|run-job-flow|submit-job|start-job-run|run-task|create-service, \
        sagemaker|bedrock create-*-job*|create-endpoint|create-app|start-notebook-instance, \
        autoscaling update-auto-scaling-group --desired-capacity|--min-size, shield create-subscription, \
        braket create-*, redshift-serverless create-workgroup, elasticbeanstalk|mwaa create-environment";
    "gcloud" => "... instances|clusters|node-pools|tpus|tpu-vm|queued-resources|reservations|commitments|disks|managed|\
        environments|custom-jobs|hp-tuning-jobs|workstations|runtimes|node-groups|bulk|private-clouds \
        create|create-auto|create-with-container|start|resize|clone, ... endpoints deploy-model, \
        ... ai model-garden models deploy, ... registrations register, ... jobs|batches submit, ... dataflow * run";
    "az" => "not group|ad|role|config|account, \
        ... vm|vmss|aks|nodepool|aro|container|containerapp|plan|flexible-server|server|db|mi|dw|cosmosdb|redis|disk|\
        redisenterprise|compute|job|online-*|batch-deployment|pool|cluster|hdinsight|workspace|apim|firewall|bastion|\
        application-gateway|vnet-gateway|service|ddos-protection|reservation create|start|scale, \
        aks nodepool add, cognitiveservices account ... create, ... purchase, appservice domain create";
    "eksctl", "kops" => "create|scale cluster|nodegroup|ig";
    "doctl" => "... droplet|cluster|node-pool|databases|db|apps|volume|load-balancer create";
    "hcloud", "linode-cli", "vultr-cli", "scw", "civo", "exo", "upctl", "oci", "ibmcloud", "yc", "nebius",
    "openstack", "crusoe" => "... server|instance|linodes|vm|vms|bare-metal|cluster|kubernetes|k8s|database|volume*|\
        load-balancer|autonomous-database create|launch|add, ... cluster-create|instance-create|*sql-create";
    "aliyun", "tccli" => "* RunInstances|CreateInstance|Create*Cluster|CreateDBInstance*";
    "vastai" => "create|launch|start instance|instances";
    "runpodctl" => "create|start pod|pods, pod|serverless create|start";
    "lambda-cloud", "tensordock", "prime", "brev", "tnr", "paperspace", "gradient" =>
        "... launch|create|deploy";
    "sky" => "launch|start, jobs|spot launch, serve up";
    "dstack" => "apply";
    "ray" => "up";
    "anyscale" => "job submit, service deploy";
    "modal" => "run, shell --gpu";
    "hf" => "jobs run, jobs uv run, endpoints deploy";
    "together", "firectl", "openai" => "... fine-tuning|fine_tuning.jobs.create|fine_tunes.create|endpoints create, \
        api fine_tun*.create, create deployment|*-job";
    "databricks" => "clusters|warehouses|serving-endpoints create|start";
    "fly" => "launch !--no-deploy, scale count|vm|memory, machine*|m run|create|clone, \
        postgres|pg|mpg|redis|volume*|vol create";
    "heroku" => "addons:create|addons:add|addons:upgrade|ps:resize|ps:type *, ps:scale|scale *=*";
    "vercel" => "domain* buy|transfer-in, buy";
    "supabase" => "projects create";
    "pscale" => "database create";
    "atlas" => "cluster* create|upgrade";
    "twilio" => "phone-numbers:buy*|api:core:incoming-phone-numbers*:create";
    "gh codespace" => "codespace create";
}

package shell

const (
	// A service is listed once its reads have been looked through for secrets.
	awsServices = `accessanalyzer account acm acm-pca amp apigateway apigatewayv2 appconfig appflow appintegrations application-autoscaling application-insights
		application-signals appmesh apprunner appstream appsync arc-zonal-shift athena auditmanager autoscaling autoscaling-plans backup backup-gateway batch
		bcm-data-exports bedrock bedrock-agent billing billingconductor braket budgets ce chatbot cleanrooms cloud9 cloudcontrol cloudformation cloudfront cloudsearch
		cloudtrail cloudwatch codeartifact codebuild codecommit codeconnections codeguru-reviewer codepipeline codestar-connections codestar-notifications cognito-identity
		cognito-idp comprehend comprehendmedical compute-optimizer configservice connect controlcatalog controltower cost-optimization-hub cur databrew datapipeline
		datasync dax deploy detective devops-guru directconnect discovery dlm dms docdb docdb-elastic drs ds ds-data dsql dynamodb dynamodbstreams ec2 ecr ecr-public ecs
		efs eks elasticache elasticbeanstalk elb elbv2 emr emr-containers emr-serverless es events firehose fis fms forecast freetier fsx gamelift glacier
		globalaccelerator glue grafana greengrass greengrassv2 guardduty health healthlake iam identitystore imagebuilder inspector inspector2 internetmonitor iot
		iotsitewise iotwireless ivs ivs-realtime ivschat kafka kendra keyspaces kinesis kinesisvideo kms lakeformation lambda license-manager lightsail logs macie2
		medical-imaging memorydb mgn mq mwaa neptune network-firewall networkflowmonitor networkmanager networkmonitor oam observabilityadmin omics opensearch
		opensearchserverless organizations outposts personalize pi pinpoint pipes polly pricing quicksight ram rbin rds redshift redshift-data redshift-serverless
		rekognition resiliencehub resource-explorer-2 resource-groups resourcegroupstaggingapi route53 route53-recovery-control-config route53-recovery-readiness
		route53domains route53profiles route53resolver rum s3api s3control s3outposts s3tables s3vectors sagemaker savingsplans scheduler schemas secretsmanager
		securityhub securitylake service-quotas servicecatalog servicecatalog-appregistry servicediscovery ses sesv2 shield signer sns sqs ssm ssm-contacts ssm-incidents
		sso-admin stepfunctions storagegateway sts support swf synthetics textract timestream-query timestream-write transcribe transfer translate trustedadvisor
		verifiedpermissions vpc-lattice waf waf-regional wafv2 wellarchitected workmail workspaces xray`

	lambdaFields = "FunctionName FunctionArn Runtime Role Handler CodeSize Description Timeout MemorySize LastModified Version State LastUpdateStatus PackageType Architectures Layers VpcConfig"

	gcloudGroups = `accelerator-types access-approval access-context-manager accounts acls active-directory address-groups addresses admin-clusters agent-pools ai
		ai-platform alloydb api-configs api-gateway api-keys apigee apis app app-profiles apphub applications artifacts aspect-types asset assets associated-projects
		associations assured attached attachments attestations attestors auth authorization-policies authorized-views authz-policies automation-runs automations
		autoscaling-policies aws azure backend-buckets backend-services backup-dr backup-plans backup-policies backup-schedules backup-vaults backups bare-metal batch
		batches bigtable billing binauthz bindings bms buckets budgets builds certificate-manager certificates changes channels client-certs client-tls-policies
		cloud-bindings clusters commitments components composer composite compute conditions config configs configurations connections connectivity-tests connectors
		consent-stores consumer-groups container custom-jobs custom-target-types dags dashboards data-catalog data-sources database-migration databases dataflow dataplex
		dataproc datascans datasets datastore datastream ddl delivery-pipelines deploy-policies deployment-manager deployments developers dicom-stores discovered-services
		discovered-workloads disk-types disks dns dns-authorizations dns-keys domain-mappings domains ekm-connections endpoint-policies endpoints enrollments entitlements
		entries entry-groups entry-types environments essential-contacts event-types eventarc events executions external-vpn-gateways features federations feeds
		fhir-stores fields files filestore findings firestore firewall-endpoints firewall-policies firewall-rules flags fleet folders forwarding-rules functions
		future-reservations gateway-security-policies gateways glossaries grants groups grpc-routes health-checks healthcare hl7v2-stores holds hosts hot-tablets
		hp-tuning-jobs http-health-checks http-routes https-health-checks hub hubs iam iap identity ids images import-jobs index-endpoints indexes insights
		instance-configs instance-groups instance-partitions instance-templates instances instant-snapshots interconnects internal-ranges inventories issuance-configs
		job-runs jobs key-handles keyrings keys kms lakes levels liens links lite-reservations lite-subscriptions lite-topics locations logging logical-views logs looker
		machine-images machine-types managed managed-folders managed-kafka managed-zones management-servers maps materialized-views memberships memcache memorystore mesh
		meshes message-buses metastore metrics migration-jobs model-garden models monitoring muteconfigs namespaces nats netapp network-attachments network-connectivity
		network-endpoint-groups network-firewall-policies network-interfaces network-management network-profiles network-security network-services networks node-groups
		node-pools node-templates node-types notebooks notifications objects operations org-policies org-security-policies organizations os-config os-inventory os-login
		os-policy-assignments packages packet-mirrorings pam patch-deployments patch-jobs peered-dns-domains peerings perimeters persistent-resources pipelines policies
		policy-based-routes policy-bindings policy-tags pools preferences private-clouds private-connections privateca products project-info projects providers
		public-advertised-prefixes public-delegated-prefixes pubsub queued-resources queues quotas recommendations recommender record-sets redis regions releases repos
		repositories requests reservations resize-requests resource-descriptors resource-manager resource-policies resources response-policies revisions roles rollouts
		roots route-tables routers routes rules runtimes saved-queries scc scheduler schedules schemas scopes secrets security-policies security-profile-groups
		security-profiles server-ca-certs server-certs server-tls-policies service-accounts service-attachments service-bindings service-directory service-health
		service-projects services sessions settings shared-vpc sinks snapshot-settings snapshots snoozes sole-tenancy source sources spanner spokes sql ssh-keys ssl
		ssl-certificates ssl-certs ssl-policies storage storage-pool-types storage-pools streams subnets subordinates subscriptions supported-services tables tag-templates
		tags target-grpc-proxies target-http-proxies target-https-proxies target-instances target-pools target-ssl-proxies target-tcp-proxies target-vpn-gateways targets
		tasks taxonomies tcp-routes templates tensorboards tiers tls-inspection-policies tls-routes topics tpu-vm tpus transcoder transfer triggers trust-configs ttls
		tuning-jobs types unmanaged uptime url-lists url-maps users values versions views violations vmware volumes vpc-access vpc-flow-logs-configs vpc-peerings
		vpn-gateways vpn-tunnels vulnerabilities vulnerability-reports web workbench worker-pools workflow-templates workflows workforce-pools workload-identity-pools
		workloads workstations zones`

	azGroups = `a aaaa access-restriction account acr action action-group activity-log ad ad-admin address address-pool advisor afd agentpool agreement aks alert api
		apim app app-insights appconfig application application-gateway application-type appservice area aro artifact artifacts ase asg assessment assessment-metadata
		assignment attestation auth-cert authorization-rule auto-provisioning-setting autoscale availability-set balance bastion batch bicep billing blob
		blob-service-properties boards budget builder caa capacity cassandra categories cdn certificate classification cloud cluster cname cognitiveservices collection
		component condition configuration conn-policy connected-registry connection-monitor consumer-group consumption contact container container-rm containerapp
		content-trust continuous cors cosmosdb credential cross-region-lb custom-domain custom-rule customer data-export database db ddos-protection definition definitions
		deleted deployment detail devops diagnostic-settings directory disk disk-access disk-encryption-set dns dns-zone-group domain dw elastic-pool encryption
		encryption-scope endpoint env environment event event-subscription eventgrid eventhub eventhubs exemption express-route extension feature federated-credential file
		file-service-properties firewall firewall-rule flexible-server flow-log frontend-ip frontend-port fs function functionapp gallery-application gateway
		geo-backup georecovery-alias graph gremlin group host hostname http-listener http-settings hub hybrid-connection hyco identity image image-definition
		image-version inbound-nat-pool inbound-nat-rule instance-pool invoice iot ip-config ipsec-policy item iteration jit-policy job key keys keyspace keyvault kusto lb
		link linked-service listener local-gateway location locations log-analytics log-profiles logging logicapp ltr-backup ltr-policy managed-cluster managed-rule
		managed-rule-set managedapp managedservices management-group management-policy manifest mariadb marketplace member membership metadata metrics mg mi midb mongodb
		monitor mx mysql namespace nat nat-rule netappfiles network network-rule nic nodepool ns nsg operation outbound-rule owner packet-capture page parameter partner
		patch-schedule peering permission pipeline pipeline-run pipelines plan policy policy-setting pool postgres ppg pr prefix pricesheet pricing private-dns
		private-endpoint private-endpoint-connection private-link private-link-resource private-link-scope private-link-service probe product profile project property
		protectable-item provider ptr public-ip recommendation record-set recoverypoint redirect-config redis ref registration regulatory-compliance-assessments
		regulatory-compliance-controls regulatory-compliance-standards relay release remediation replica replication repos repository reservation resource
		restorable-database-account restore-point retention reviewer revision rewrite-rule role role-assignment role-definition root-cert rotation-policy route
		route-filter route-table routeserver routing-rule rule rule-set runs saved-search schema schema-registry scope-map secret section secure-score-controls
		secure-scores security server server-logs service service-endpoint service-properties servicebus set-definition setting sf share share-rm sig signalr
		signed-in-user sku slot soa soft-delete sp spark sql srv sshkey ssl ssl-cert ssl-policy ssl-profile state staticwebapp storage stored-procedure str-policy sub
		sub-assessment subnet subscription summary synapse system-topic table task team tenant terms throughput topic topic-type traffic-manager traffic-routing
		transaction triggered ts txt unmanaged-disk url-path-map user user-defined-function vault versionset virtual-appliance virtual-cluster vm vmss vnet vnet-gateway
		vnet-integration volume vpn-connection waf waf-config waf-policy watcher wcfrelay webapp webhook webjob wiki work-item workspace zone`
)

var cloudFamilies = []family{
	{
		commands: "aws", anywhere: true, services: awsServices, others: "... *, s3 *, configure", help: "help --help",
		flags:  "--no-cli-pager --no-paginate --no-sign-request --no-cli-auto-prompt",
		values: "--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout --cli-binary-format", risky: "--endpoint-url --ca-bundle",
		// --debug prints the session's token, and a parameter in JSON can be any other.
		never:     "--endpoint-url --ca-bundle --no-verify-ssl --debug --cli-input-json --cli-input-yaml --cli-auto-prompt --unmask *file://* *fileb://*",
		addresses: "s3://* https://sqs.*.amazonaws.com https://queue.amazonaws.com", labels: "--region",
		readers: []program{
			{commands: `... list-*|describe-*|get-*|batch-get-*|batch-describe-*|search-*|lookup-*|head-*|validate-*|simulate-*|estimate-*|admin-get-*|admin-list-*,
				... wait, s3 ls, logs tail|filter-log-events, rds download-db-log-file-portion, sts decode-authorization-message,
				 dynamodb scan|query|transact-get-items, resource-explorer-2 search,
				configservice select-resource-config, route53 test-dns-answer, route53domains check-domain-availability, events test-event-pattern,
				ecr|ecr-public batch-check-layer-availability, logs test-metric-filter, sns check-if-phone-number-is-opted-out, swf count-*, datapipeline query-objects`},
			{commands: "lambda get-function|get-function-configuration|list-functions|list-versions-by-function", script: "--query", never: "--quer", harmless: picksPlainFields},
			{commands: "ec2 run-instances|start-instances|reboot-instances|create-*|modify-*", needs: "--dry-run", never: "--no-dry-run"},
			{commands: "configure list|list-profiles, configure get region|output", operands: 1},
		},
		risks: []risk{
			{commands: "... *-delete-*|remove-*|batch-remove-*|release-*|deprovision-*|force-delete-*|close-account", class: destructive, reason: deletesResources},
			{commands: "", when: "stop-instances stop-db-* disable-key", class: privileged, reason: stopsService},
			{commands: "iam", when: "create-* attach-* detach-* put-* add-* update-* remove-*", class: identity, reason: changesAccess},
			{commands: "", when: "authorize-security-group-* put-bucket-policy put-bucket-acl put-object-acl", class: identity, reason: changesAccess},
			{commands: "", class: secret, reason: printsCredentials,
				when: "get-secret-value batch-get-secret-value --with-decryption get-login-password get-session-token get-authorization-token get-token get-role-credentials assume-role create-access-key decrypt"},
			{commands: `... get-*token|get-*token-*|get-*credentials|get-credentials-*|get-*credentials-*|get-*-password|get-password-data|get-*secret|get-*-access-details|get-login|assume-role-*,
				configure export-credentials, configure get *key*|*token*|*secret*, s3control get-data-access, appsync|wafv2 list-api-keys, wafv2 get-decrypted-api-key,
				cognito-idp describe-user-pool-client|list-user-pool-client-secrets, codepipeline get-job-details|get-third-party-job-details|list-webhooks, ssm get-access-token,
				ec2 describe-vpn-connections|get-vpn-connection-device-sample-configuration, lightsail get-bucket-access-keys|download-default-key-pair, ... get-session-endpoint,
				kms generate-data-key|generate-data-key-pair, rds generate-db-auth-token, storagegateway describe-chap-credentials, apigateway get-usage-plan-key*,
				gamelift get-*-access|get-player-connection-details, ivs *get-stream-key, ivs-realtime get-ingest-configuration, iotwireless get-wireless-device`, class: secret, reason: printsCredentials},
			{commands: "apigateway get-api-key|get-api-keys", when: "--include-value --include-values", class: secret, reason: printsCredentials},
			{commands: `lambda get-layer-version|get-layer-version-by-arn|get-durable-*,
				ecs describe-*task-definition|describe-express-*, batch describe-jobs|describe-job-definitions|describe-service-job,
				codebuild batch-get-builds|batch-get-build-batches|batch-get-projects|batch-get-sandboxes,
				apprunner describe-service, elasticbeanstalk describe-configuration-settings, appsync get-*-environment-variables, autoscaling describe-launch-configurations,
				ec2 describe-launch-template-versions|get-launch-template-data|describe-spot-*-requests|describe-verified-access-trust-providers|get-active-vpn-*,
				glue get-connection|get-connections|get-job|get-jobs|get-job-run*|batch-get-jobs|*get-dev-endpoint*, dms describe-endpoints,
				emr describe-security-configuration|describe-notebook-execution|describe-step|list-steps, macie2 get-sensitive-data-occurrences, waf|waf-regional|wafv2 get-sampled-requests,
				firehose describe-delivery-stream, pipes describe-pipe, lightsail get-container-service*, imagebuilder get-image|get-image-recipe, iot get-topic-rule*,
				sagemaker describe-model|describe-*-job|describe-*-job-*|describe-*model-package|describe-inference-component|describe-*-lifecycle-config|batch-describe-*,
				sagemaker describe-algorithm|describe-monitoring-schedule|*-app-image-config*|list-candidates-*,
				cognito-idp describe-identity-provider|get-identity-provider-by-identifier|*-user-import-job*, eks *-eks-anywhere-*, kms get-parameters-for-import,
				sns get-platform-application-attributes|list-platform-applications,
				redshift describe-authentication-profiles, inspector2 get-code-security-integration, codecommit get-file|get-blob,
				appstream describe-directory-configs, cloudcontrol get-resource*|list-resource*, bedrock-agent get-data-source, quicksight *-data-source*, connect *get-attached-file*|get-prompt-file|describe-contact,
				datapipeline get-pipeline-definition|describe-objects, directconnect describe-virtual-interfaces|describe-router-configuration, discovery describe-export-*,
				ds describe-directories, ec2 describe-conversion-tasks, emr-serverless get-dashboard-for-job-run, athena get-resource-dashboard, gamelift describe-fleet-events,
				greengrass get-function-definition-version|get-connector-definition-version, greengrassv2 get-component*|get-deployment, inspector get-assessment-report,
				iotsitewise describe-pipeline*|describe-task, ivs *get-channel|get-stream-session, kendra describe-data-source, mwaa get-environment, omics get-workflow*|get-run,
				pinpoint get-*-channel, quicksight describe-asset-bundle-*|describe-dashboard-snapshot-job-result|get-identity-context, sesv2 get-*port-job, transcribe|translate get-*,
				... get-*presigned-url|get-*load-url*|get-*-log-url|get-*-report-url|get-*-embed-url|get-*-links|get-*-snapshot-for-instance`,
				class: asks, reason: mayHoldSecrets},
			{commands: "ec2 describe-instance-attribute", when: "*userdata*", class: asks, reason: mayHoldSecrets},
			{commands: "ssm get-parameter*", when: credentialKeys + " *secret* *apikey* *api_key* *api-key* *private*", class: asks, reason: mayHoldSecrets},
			{commands: "ecs describe-tasks, cloudfront get-distribution*|list-distributions", when: "*containeroverrides* *customheaders*", class: asks, reason: mayHoldSecrets},
			{commands: `s3api get-object|get-object-torrent|get-object-annotation, apigateway get-export|get-sdk, appsync get-introspection-schema, glacier get-job-output,
				cloudfront get-function|get-connection-function, codeartifact get-package-version-asset, lakeformation get-work-unit-results, schemas get-code-binding-source,
				appconfig get-configuration|get-hosted-configuration-version, iotwireless get-position-estimate|get-resource-position, omics get-read-set|get-reference,
				gamelift get-game-session-log, medical-imaging get-image-frame|get-image-set-metadata`, class: asks, reason: "writes a file"},
			{commands: "cognito-identity get-id, cloudtrail validate-logs, cognito-idp get-*-verification-code, stepfunctions get-activity-task, lakeformation get-work-units, appconfig validate-configuration", class: asks, reason: "does more than read"},
		},
	},
	{
		commands: "gcloud", anywhere: true, services: "deploy run", groups: gcloudGroups, channels: "alpha beta preview", others: "... *, init, artifacts docker *",
		contexts: "--account --configuration --billing-project",
		flags:    "-q --quiet --no-user-output-enabled --user-output-enabled",
		values:   "--project --account --configuration --billing-project --format --flatten --verbosity", risky: "--flags-file --access-token-file --impersonate-service-account",
		never:     "--flags-file --impersonate-service-account --log-http --trace-token --credential-file-override --authority-selector --show-log *-file *-file=*",
		addresses: "gs://*", labels: "--region --location --zone --regions --locations --instance-region --instance-location locations/ regions/",
		readers: []program{
			{commands: `... list|describe|list-*|describe-*|get-iam-policy|get-ancestors|get-ancestors-iam-policy|get-health|get-status|get-server-config|get-named-ports,
				... get-effective-firewalls|get-serial-port-output|tail-serial-port-output|get-nat-mapping-info|search-all-resources|search-all-iam-policies|test-iam-permissions,
				... get-shielded-identity|get-host-project|get-nat-ip-info|get-effective-iam-policy|get-upgrade-info|get-history|analyze-iam-policy|lookup|search|search-transitive-*,
				... check-transitive-membership, quotas info list|describe, container binauthz policy export,
				... logs read|tail, ... operations wait, logging read|tail, builds log, storage ls|du, version|info|topic|cheat-sheet`},
			{commands: "config get|get-value", operands: 2},
		},
		risks: []risk{
			{commands: "... *-delete|remove-*", class: destructive, reason: deletesResources},
			{commands: "", when: "*-iam-policy-binding set-iam-policy set-password", class: identity, reason: changesAccess},
			{commands: "iam service-accounts keys create", class: identity, reason: changesAccess},
			{commands: "", when: "print-access-token print-identity-token print-refresh-token get-key-string get-auth-string config-helper", class: secret, reason: printsCredentials},
			{commands: "secrets versions access, auth describe, kms decrypt", class: secret, reason: printsSecrets},
			{commands: "config get|get-value|list", when: credentialKeys, class: secret, reason: printsCredentials},
			{commands: "", when: "*masterauth* *startup-script* *user-data* *kube-env*", class: asks, reason: mayHoldSecrets},
			{commands: "asset list|get-history|search-all-resources, dataflow jobs describe", when: "--content-type --read-mask --full", class: asks, reason: mayHoldSecrets},
			{commands: `functions describe, run services|revisions|jobs|worker-pools|instances describe, run jobs executions describe*, run jobs executions tasks describe,
				workflows describe, batch jobs describe, ai custom-jobs|models describe, run worker-pools revisions describe,
				app versions describe, composer environments describe, scheduler jobs describe, builds describe, builds triggers describe, tasks describe,
				monitoring channels|uptime describe|list|list-configs, builds triggers list, deployment-manager resources describe|list,
				ai hp-tuning-jobs describe|list, ai-platform jobs|versions describe, managed-kafka connectors describe|list, workstations describe,
				workstations configs describe|list, apigee developers|applications describe, transfer jobs|operations describe|list, dataplex tasks describe|list`, class: asks, reason: mayHoldSecrets},
			{commands: `functions list, run services|revisions|jobs|worker-pools|instances list, run jobs executions list, run jobs executions tasks list,
				tasks list, workflows list, batch jobs list, ai custom-jobs|models list, run worker-pools revisions list,
				app versions list, composer environments list, scheduler jobs list, builds list`, when: "--format --flatten", class: asks, reason: mayHoldSecrets},
			{commands: "composer environments list-packages", class: asks, reason: "runs a command in the cluster"},
		},
	},
	{
		commands: "gsutil", flags: "-m -q", addresses: "gs://*", options: "-a -b -c -d -e -h -l -L -r -R -s -0", text: "-p", others: "cp|mv|rm|mb|rb|rsync|cat", help: "--help",
		readers: []program{{commands: "ls|du|stat|version, acl|cors|defacl|iam|label|lifecycle|logging|versioning|web|ubla|pap|retention|defstorageclass get, notification list"}},
		risks: []risk{
			{commands: "rsync", when: "-d", class: destructive, reason: deletesResources},
			{commands: "iam|acl ch|set", class: identity, reason: changesAccess},
			{commands: "hmac create, signurl", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "bq", anywhere: true, flags: "-q --quiet --headless", values: "--project_id --dataset_id --location --format", targets: "--project_id --dataset_id --location", labels: "--location", others: "cp|extract|load|mk|query|rm|update", help: "--help",
		options: "-a --all -d --datasets -j --jobs -p --projects -m --models --routines --schema --view --filter --max_results --max_rows --selected_fields --start_row", text: "-n",
		readers: []program{{commands: "ls|show|head|version|get-iam-policy"}},
	},
	{
		commands: "az", anywhere: true, services: "backup lock search snapshot tag", groups: azGroups,
		others: `... *, login|logout, account|group|resource lock *, consumption usage *, pipelines build *, webapp log *, webapp|functionapp config *,
			pipelines|servicebus|storage queue *`,
		flags: "--only-show-errors --verbose", values: "--subscription -o --output --query", targets: "--subscription",
		// @file gives any argument a file's content.
		never: `--debug @* *=@* --connection-string --blob-endpoint --file-endpoint --queue-endpoint --table-endpoint --service-endpoint --endpoint --account-endpoint --login
			--blob-url --file-url --share-url --file -f --destination --suffix --show-secrets --show-values --include-keys --with-secrets --expand --open
			--include-full-endpoint-url --include-static-delivery-attribute-secret --include-user-data`,
		addresses: "https://dev.azure.com https://*.vault.azure.net",
		labels:    "-n --name --vault-name --hsm-name --account-name --registry -r --workspace-name",
		readers: []program{
			{commands: `... list|show|exists|list-*|show-*|wait|check-name|check-name-availability|get-instance-view|get-upgrades|get-versions|get-member-groups,
				... check-name-exists|check-ip-address|check-dns|get-stats|get-schema|get-default-policy|get-external-ip, ad group member check, vm boot-diagnostics get-boot-log,
				webapp log tail, container logs, containerapp logs show, monitor log-analytics|app-insights query,
				account tenant list, boards query, graph query, bicep version, version`},
		},
		risks: []risk{
			{commands: "... *-delete|remove-*|untag|reimage", class: destructive, reason: deletesResources},
			{commands: "acr manifest", when: "*/*", unless: "*.azurecr.io/*", class: network, reason: "may connect to another host"},
			{commands: "role assignment create, ad sp create-for-rbac", class: identity, reason: changesAccess},
			{commands: "", when: "get-access-token list-keys show-connection-string", class: secret, reason: printsCredentials},
			{commands: `... keys list|show|renew, ... list-*keys|list-*key|show-*key|list-*credential*|list-*connection-string*|list-publishing-*|show-cd-url|generate-sas|get-*keys,
				... show-secret*|list-*secret*|list-*token*|list-*sas|list-callback-url|show-*credential*|show-*password*,
				webapp|functionapp|logicapp config appsettings|connection-string list, staticwebapp appsettings|secrets list, search admin-key|query-key list|show, eventgrid topic|domain key list, eventgrid partner namespace key list,
				keyvault secret show|download, storage account keys, acr credential show, appconfig credential list, signalr key list, containerapp secret list|show, containerapp job secret list|show,
				iot hub policy list|show, network vpn-connection show|show-device-config-script, containerapp env storage show`, class: secret, reason: printsSecrets},
			{commands: `container show|list, containerapp show|list, containerapp revision|job show|list, acr task show|list, acr task credential list, webapp|functionapp config container show,
				webapp|functionapp config backup show|list, webapp|functionapp deployment container|user show, monitor app-insights component show, iot hub show|list,
				batch task|job|pool show|list, vm|vmss extension show, network express-route peering show|list, network express-route show|list,
				network vpn-connection list, acr webhook list-events, monitor action-group show|list, keyvault secret show-deleted, appconfig revision list,
				resource show, image builder show|list, synapse linked-service show|list, sf application show|list, managedapp show|list, network express-route gateway show|list`,
				class: asks, reason: mayHoldSecrets},
		},
	},
	{
		// `validate`, `plan` and `graph` run the project's providers.
		commands: "terraform|tofu", folder: "-chdir", options: "-no-color", help: "-help --help -h",
		others: "apply|console|destroy|get|graph|import|init|login|logout|output|plan|refresh|show|taint|test|untaint|validate, state|workspace *",
		readers: []program{
			{commands: "version|modules, metadata functions, workspace list|show, state list", only: "-json"},
			{commands: "providers", operands: 1},
			{commands: "fmt", role: lists, needs: "-check", only: "-check -recursive -list", ordered: true, apart: true},
		},
		risks: []risk{
			{commands: "destroy, state rm, workspace delete", class: destructive, reason: tearsDown},
			{commands: "state pull", class: secret, reason: "prints settings that hold secrets"},
			{commands: "output|show", when: "-json -raw", class: secret, reason: "prints sensitive values"},
		},
	},
	{commands: "terragrunt", folder: "-chdir", risks: []risk{{commands: "destroy", class: destructive, reason: tearsDown}}},
	{
		commands: "pulumi", options: "-j --json -a --all", text: "-s --stack", others: "up|preview|destroy|refresh|new",
		readers: []program{{commands: "version|whoami, stack|plugin ls, stack tag ls, org get-default"}},
		risks: []risk{
			{commands: "destroy|down, stack rm", class: destructive, reason: tearsDown},
			{commands: "config|stack", when: "--show-secrets", class: secret, reason: printsCredentials},
		},
	},
	// Their other commands run the project's app.
	{commands: "cdk|cdktf|sam", others: "deploy|destroy|diff|init|synth|build|bootstrap", settings: "cdk.json cdktf.json"},
	{
		commands: "doctl", options: "--format --no-header --region --tag-name --public", text: "-o --output --context", others: "auth init",
		readers: []program{{commands: `version, account|balance get, projects|vpcs list|ls|get, kubernetes|k8s cluster list|ls|get, compute domain records list|ls,
			compute droplet|volume|image|snapshot|size|region|domain|firewall|load-balancer|ssh-key|tag|reserved-ip list|ls|get`}},
		risks: []risk{{commands: "compute droplet|volume|snapshot|domain|firewall|load-balancer d, kubernetes|k8s cluster d", class: destructive, reason: deletesResources}},
	},
	{
		commands: "hcloud", text: "-o --output -l --selector", options: "-", others: "context create",
		readers: []program{{commands: "version, context list|active, server|server-type|image|volume|network|firewall|load-balancer|floating-ip|ssh-key|location|datacenter list|describe"}},
	},
	{
		commands: "fly|flyctl", options: "-j --json --all --no-tail", text: "-a --app -r --region -o --org", others: "deploy|launch",
		readers: []program{{commands: "version|logs|releases, auth whoami, apps|volumes|ips|certs|orgs|regions|secrets list, scale show, platform regions", operands: 1}, {commands: "status", never: "-j --json"}},
		risks:   []risk{{commands: "auth token, tokens create", class: secret, reason: printsCredentials}},
	},
	{
		commands: "nomad|consul|vault", options: "-verbose -short -detailed", others: "agent|login", help: "-help --help -h",
		readers: []program{{commands: "version|status|members, job|node|alloc|deployment status, server members, catalog services|nodes|datacenters, secrets|auth|policy|namespace list", apart: true}},
	},
	{
		commands: "vercel", options: "--no-color", text: "-S --scope",
		readers: []program{{commands: "whoami|ls|list, project|projects|domains|alias|certs|dns|teams|env ls|list", packages: true}},
		risks:   []risk{{commands: "env pull", class: secret, reason: printsCredentials}},
	},
	{
		commands: "wrangler", options: "--json --name", text: "-e --env", others: "deploy|dev|login",
		readers: []program{{commands: "whoami, deployments|versions|d1|queues|secret list, kv namespace list, r2 bucket list, pages project list", operands: 1}},
	},
	{
		commands: "netlify|firebase", options: "--json", others: "deploy|login",
		readers: []program{{commands: "status|sites:list|projects:list|apps:list|functions:list", operands: 1}},
		risks: []risk{
			{commands: "env:list|env:get|login:ci|functions:secrets:access", class: secret, reason: printsCredentials},
			{commands: "sites:list|functions:list", when: "--json", class: asks, reason: mayHoldSecrets},
		},
	},
	{
		commands: "auth0", values: "--tenant", targets: "--tenant", flags: "--no-color --no-input", anywhere: true, options: "--json --csv", text: "-n --number -q --query -f --filter -s --sort", others: "login|logout",
		readers: []program{{commands: "apps|apis|roles|orgs|logs|tenants|domains list|ls, apis|roles|orgs|users|domains show, users search, logs tail"}},
		risks: []risk{
			{commands: "apps|apis|roles|orgs|users|actions|rules|domains delete|rm", class: destructive, reason: deletesResources},
			{commands: "apis|users", when: "--json", class: asks, reason: mayHoldSecrets},
		},
	},
	{
		commands: "heroku", options: "--json -t --tail", text: "-a --app -n --num", others: "create|run",
		readers: []program{{commands: "version|apps|apps:info|ps|logs|releases|addons|domains|status|whoami|auth:whoami|pg:info|regions", operands: 1}},
		risks:   []risk{{commands: "auth:token|config|config:get|pg:credentials:url", class: secret, reason: printsCredentials}},
	},
}

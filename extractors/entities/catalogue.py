"""What a project chooses between. A row is `category : rivalry : technologies ~ other options`, and `-` is none.

- Two technologies of one category contradict each other, unless a `*` says that a project has many of them at once.
- A rivalry is named by the words with which a question asks for one of its row. Of those, one holds for a given job.
  What is used together with one of them, as shadcn is with Tailwind, stands in a row without a rivalry.
- A technology's canonical spelling comes first, and others follow a `|`. One marked `!` is also an everyday word or a
  first name, and counts only where its capitals or its neighbours show that the product is meant.
- The other options are rivals too, but are no technologies, or are listed as such in another row.
"""

import re
from typing import NamedTuple

_TABLE = """
database : database : PostgreSQL|Postgres|pgsql, MySQL, MariaDB, SQLite|sqlite3, MongoDB|Mongo, DuckDB, DynamoDB,
    DocumentDB, !Cassandra, ScyllaDB, CockroachDB, CouchDB, Couchbase, Neo4j, !Oracle|OracleDB, SQL Server|MSSQL,
    Firestore, Supabase, InfluxDB, RocksDB, LevelDB, BoltDB|bbolt, !Spanner, Cosmos DB|CosmosDB, Airtable, Db2,
    Microsoft Access|MS Access ~ firebase redis memcached valkey
database : - : TimescaleDB, !Aurora, PlanetScale, Turso, IndexedDB
warehouse : warehouse database : BigQuery, !Snowflake, Redshift, ClickHouse, Databricks, !Athena, Trino, !Presto, !Hive
    ~ duckdb
vector store : vector : pgvector, Pinecone, Qdrant, Weaviate, Milvus, ChromaDB|!Chroma, FAISS, LanceDB
cache : - : Redis, Memcached|memcache, Valkey, ElastiCache, !Varnish, Hazelcast
queue : queue broker : Kafka, RabbitMQ, SQS, NATS, ActiveMQ, ZeroMQ, !Pulsar, Kinesis, Redpanda ~ pubsub redis
queue : worker : Celery, Sidekiq, Resque, BullMQ, !RQ, Dramatiq ~ huey
queue : - : SNS, Pub/Sub, MQTT, Redis Streams, EventBridge
search engine : search : Elasticsearch, OpenSearch, Solr, Meilisearch, Typesense, Algolia ~ trigram
search engine : - : Lucene, Tantivy
orchestrator : scheduler orchestrator : Airflow, Dagster, !Prefect, !Luigi, !Temporal, Kestra, n8n, Zapier,
    cron|crontab, Step Functions ~ systemd
language* : language : Python, JavaScript, TypeScript, !Java, Kotlin, !Swift, !Go|Golang, !Rust, !Ruby, PHP, C++, C#,
    Scala, Elixir, Erlang, Haskell, Clojure, Perl, Lua, !Dart, Zig, Objective-C, !Julia, COBOL, VBA, OCaml, !Groovy
shell* : - : Bash, Zsh, PowerShell|pwsh
runtime : - : Node.js|NodeJS|!Node, Deno, !Bun, JVM, .NET|dotnet, WebAssembly|wasm
web framework : backend : Django, !Flask, FastAPI, !Rails|Ruby on Rails, Sinatra, !Express|Express.js, Fastify, NestJS,
    Hono, Laravel, Symfony, Spring Boot, ASP.NET, !Phoenix, !Gin, Axum, Actix, Litestar
web framework : - : Next.js|NextJS, Nuxt, !Remix, SvelteKit, !Astro, Streamlit, Gradio, Starlette
ui framework : frontend ui : !React|ReactJS|React.js, Vue|Vue.js, !Angular|AngularJS, Svelte, SolidJS, Preact, htmx,
    jQuery, Alpine.js, Bubble Tea|bubbletea ~ ember
app framework : mobile : React Native, !Flutter, SwiftUI, Jetpack Compose, !Expo, !Ionic ~ xamarin
app framework : - : !Electron, Tauri, Qt, Tkinter
styling : css styling : Tailwind|Tailwind CSS|TailwindCSS, !Bootstrap, !Sass|SCSS ~ bulma
styling : - : Material UI|MUI, shadcn, Chakra UI, Mantine
state library : - : Redux, Zustand, MobX, Jotai, Pinia, TanStack Query|React Query
orm : orm : SQLAlchemy, Prisma, !Drizzle, TypeORM, Sequelize, !Hibernate, ActiveRecord|Active Record, GORM, sqlc,
    Peewee, Mongoose, Entity Framework, Knex
orm : - : SQLModel
migration tool : - : Alembic, Flyway, Liquibase
data library : dataframe : pandas, Polars, !Spark|PySpark, Dask
data library : - : NumPy, dbt, Flink, Hadoop
ml framework : - : PyTorch, TensorFlow, JAX, Keras, scikit-learn|sklearn, XGBoost, LightGBM, ONNX, spaCy
model* : model llm : !Gemini, !Claude, OpenAI, Anthropic, !Llama, !Mistral, DeepSeek, Qwen ~ gpt
model* : - : ChatGPT, Ollama, !Bedrock
llm framework : - : LangChain, LangGraph, LlamaIndex, DSPy, CrewAI, LiteLLM
coding agent* : - : Claude Code, !Cursor, !Codex, Copilot, Gemini CLI, OpenCode, Aider, !Windsurf
hosting : host hosting cloud : AWS|Amazon Web Services, GCP|Google Cloud, Azure, Heroku, Vercel, Netlify, Fly.io,
    !Railway, DigitalOcean, Hetzner, Linode, Cloudflare, Firebase, Cloud Foundry, GitHub Pages, Render.com
    ~ fly render vps
compute* : orchestration : ECS, Kubernetes|k8s, !Nomad ~ swarm compose
compute* : - : EC2, EKS, GKE, Fargate, AWS Lambda|!Lambda, Cloud Run, App Engine, k3s
managed database : - : RDS, Cloud SQL
object storage* : bucket : S3, GCS|Cloud Storage, MinIO, Cloudflare R2, Azure Blob, Backblaze ~ r2 b2 dropbox disk
object storage* : - : EFS, EBS, NFS
cdn : cdn : CloudFront, Fastly, Akamai ~ cloudflare bunny
dns : - : Route 53|Route53
container* : - : Docker, Podman, Docker Compose|docker-compose, containerd, !Vagrant
infrastructure as code* : provisioning : Terraform, OpenTofu, Pulumi, CloudFormation, CDK
infrastructure as code* : - : Terragrunt, Ansible, !Puppet, !Chef, SaltStack, !Helm, Kustomize, !Packer
web server : proxy : nginx, !Apache|httpd, !Caddy, Traefik, HAProxy, !Envoy, IIS
web server : - : Tomcat
app server : - : Gunicorn, Uvicorn, uWSGI, !Puma, !Unicorn
load balancer* : - : ELB, ALB, NLB
ci : ci : GitHub Actions, GitLab CI, Jenkins, CircleCI, Travis CI|!Travis, Buildkite, !Concourse, TeamCity
    ~ github gitlab bitbucket
ci : - : Argo CD|ArgoCD
code host* : - : GitHub, GitLab, Bitbucket, Gitea, Forgejo, Codeberg
tracker : tracker : Jira, Trello, !Asana ~ github gitlab
tracker : - : !Notion, !Confluence, Zendesk
package manager* : installer package : npm, pnpm, !Yarn ~ bun
package manager* : packaging package : pip, uv, !Poetry, Pipenv, conda ~ pdm
package manager* : - : !Bundler, !Cargo, Maven, Gradle, Homebrew, NuGet, !Composer, Nix
bundler : bundler : webpack, Vite, esbuild, !Rollup, !Parcel, Turbopack
test framework* : runner : !Jest, Vitest, !Mocha ~ jasmine
test framework* : runner : pytest, unittest
test framework* : runner : RSpec, Minitest
test framework* : e2e : Playwright, Cypress, Selenium, Puppeteer
test framework* : - : JUnit, !Cucumber
linter* : linter : !Ruff, Flake8, Pylint
linter* : linter : ESLint, !Biome
linter* : - : !Black, !Prettier, RuboCop, golangci-lint, ShellCheck
type checker : - : mypy, Pyright
validation : - : Pydantic, Zod, !Marshmallow, JSON Schema
http client : - : httpx, aiohttp, Axios, urllib3, !Faraday
cli library : - : Typer, argparse, !Cobra
monitoring* : monitoring : Prometheus, Datadog, New Relic, !Graphite, CloudWatch ~ newrelic
monitoring* : error : !Sentry ~ rollbar bugsnag airbrake
monitoring* : - : Grafana, StatsD, Icinga, Nagios, OpenTelemetry, Splunk, Kibana, Logstash, PagerDuty, !Honeycomb,
    Jaeger, !Loki, Zabbix
analytics : analytics : PostHog, Mixpanel, !Amplitude, Google Analytics, Matomo ~ plausible fathom
dashboard : - : Metabase, !Tableau, Power BI|PowerBI, !Looker, !Superset
spreadsheet : - : !Excel, Google Sheets
authentication* : login : OAuth|OAuth2, SAML ~ password passkey magic otp sms sso
authentication* : session : JWT ~ cookie
authentication* : - : OIDC|OpenID Connect, LDAP, Kerberos
identity provider : identity : Auth0, Okta, Keycloak, Cognito, !Clerk, NextAuth, Active Directory
password hash : hashing : bcrypt, Argon2|argon2id, scrypt, PBKDF2 ~ md5 sha1 sha256
secret store : - : !Vault, Secrets Manager, SOPS, KMS, 1Password
payments : payment : !Stripe, PayPal, Razorpay, !Paddle, Braintree, Adyen, Paytm, Cashfree ~ gocardless mollie
email service : email : SendGrid, Mailgun, !Postmark, SES, Mailchimp, !Resend, GovDelivery, Brevo ~ mandrill
messaging* : channel : !Slack, !Discord, !Telegram, WhatsApp, Microsoft Teams ~ email sms
messaging* : sms : Twilio ~ vonage plivo msg91
business system* : cms : WordPress, Drupal ~ contentful strapi ghost hugo jekyll eleventy
business system* : - : Salesforce, HubSpot, Zoho, SAP, Odoo, ERPNext, QuickBooks, !Tally, Shopify
api style : protocol : !REST, GraphQL, gRPC, tRPC, !SOAP, JSON-RPC
api style : update : WebSocket|WebSockets, SSE|Server-Sent Events ~ polling webhook
data format* : serialisation : JSON, YAML, TOML, XML, CSV, Parquet, Avro, Protobuf, MessagePack ~ tsv ini xlsx excel
data format* : - : JSONL|JSON Lines|NDJSON
compression : - : gzip, Zstandard|zstd, Brotli, LZ4
operating system* : - : Linux, Ubuntu, Debian, !Alpine, CentOS, RHEL, !Windows, macOS, WSL, Android, iOS, FreeBSD
- : chart : ~ matplotlib plotly d3 recharts highcharts altair
- : map : ~ mapbox leaflet openlayers maplibre
- : graphic : ~ png jpeg jpg webp avif svg
- : pagination : ~ cursor offset keyset
- : indentation : ~ tab space
- : merging : ~ squash rebase
- : architecture : ~ monolith microservice serverless
- : licence license : ~ mit gpl agpl bsd apache mpl
- : casing : ~ camelcase snake kebab pascalcase
- : timezone : ~ utc ist gmt local
- : currency : ~ usd eur gbp inr dollar euro rupee
- : precision : ~ integer float decimal
- : identifier : ~ uuid ulid serial autoincrement
- : frequency : ~ hourly daily nightly weekly fortnightly monthly quarterly yearly annually
- : weekday : ~ monday tuesday wednesday thursday friday saturday sunday
- : visibility : ~ public private
- : necessity : ~ optional mandatory required
- : ordering : ~ ascending descending
- : theme : ~ dark light
"""


class Row(NamedTuple):
    category: str
    many: bool
    rivalry: str
    technologies: list[list[str]]  # the spellings of each
    options: str


def _row(line: str) -> Row:
    category, rivalry, entries = (cell.strip(" -") for cell in " ".join(line.split()).split(":"))
    listed, _, options = entries.partition("~")
    technologies = [entry.strip().split("|") for entry in listed.split(",") if entry]
    return Row(category.rstrip("*"), category.endswith("*"), rivalry, technologies, options)


CATALOGUE = [_row(line) for line in re.split(r"\n(?! )", _TABLE.strip())]

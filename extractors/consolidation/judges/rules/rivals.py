"""Options of which a project takes one for a given job. Two rivals for one subject cannot both hold."""

from .....text.terms import NOTHING, Terms, stems

# Before the colon, the words by which a question asks for one of them.
_FAMILIES = """
    database: postgres mysql mariadb sqlite mongodb dynamodb cassandra couchdb firestore duckdb oracle mssql
        cockroachdb documentdb supabase firebase redis memcached valkey
    warehouse database: bigquery snowflake redshift clickhouse databricks duckdb athena
    queue broker: rabbitmq kafka sqs nats activemq pubsub redis kinesis zeromq
    worker: celery sidekiq resque rq dramatiq bullmq huey
    scheduler orchestrator: airflow dagster prefect luigi cron systemd temporal
    search: elasticsearch opensearch solr meilisearch typesense algolia trigram
    vector: pinecone qdrant weaviate milvus chroma pgvector faiss
    host hosting cloud: aws gcp azure heroku vercel netlify fly render railway digitalocean hetzner linode
        cloudflare vps
    bucket: s3 gcs r2 minio backblaze b2 dropbox disk
    cdn: cloudfront fastly akamai cloudflare bunny
    proxy: nginx apache caddy traefik haproxy envoy
    orchestration: kubernetes ecs nomad swarm compose
    provisioning: terraform pulumi cloudformation cdk opentofu
    ci: jenkins circleci travis buildkite concourse teamcity github gitlab bitbucket
    tracker: jira trello asana github gitlab
    frontend ui: react vue svelte angular htmx preact jquery ember
    css styling: tailwind bootstrap bulma sass
    backend: django flask fastapi rails sinatra laravel express fastify nestjs phoenix
    mobile: flutter ionic xamarin expo
    language: python ruby java kotlin rust golang elixir php typescript javascript c# scala
    orm: prisma drizzle sequelize typeorm sqlalchemy peewee knex
    bundler: webpack vite rollup esbuild parcel turbopack
    installer package: npm yarn pnpm bun
    packaging package: pip poetry uv pipenv conda pdm
    runner: jest vitest mocha jasmine
    runner: pytest unittest
    runner: rspec minitest
    e2e: playwright cypress selenium puppeteer
    linter: ruff flake8 pylint
    linter: eslint biome
    dataframe: pandas polars spark dask
    chart: matplotlib plotly d3 recharts highcharts altair
    map: mapbox leaflet openlayers maplibre
    payment: stripe paypal razorpay braintree adyen paddle gocardless mollie paytm
    email: sendgrid mailgun postmark ses resend mailchimp mandrill brevo
    sms: twilio vonage plivo msg91
    monitoring: datadog prometheus newrelic graphite cloudwatch
    error: sentry rollbar bugsnag airbrake
    analytics: plausible matomo mixpanel amplitude posthog fathom
    identity: auth0 okta cognito keycloak clerk
    login: password passkey magic otp sms sso oauth saml
    channel: email sms whatsapp slack telegram
    session: jwt cookie
    hashing: bcrypt argon2 scrypt pbkdf2 md5 sha1 sha256
    model llm: openai gpt claude anthropic gemini llama mistral
    cms: wordpress drupal contentful strapi ghost hugo jekyll eleventy
    serialisation: json yaml toml xml csv tsv ini parquet avro protobuf xlsx excel
    graphic: png jpeg jpg webp avif svg
    protocol: rest graphql grpc soap trpc
    update: polling webhook websocket sse
    pagination: cursor offset keyset
    indentation: tab space
    merging: squash rebase
    architecture: monolith microservice serverless
    licence license: mit gpl agpl bsd apache mpl
    casing: camelcase snake kebab pascalcase
    timezone: utc ist gmt local
    currency: usd eur gbp inr dollar euro rupee
    precision: integer float decimal
    identifier: uuid ulid serial autoincrement
    frequency: hourly daily nightly weekly fortnightly monthly quarterly yearly annually
    weekday: monday tuesday wednesday thursday friday saturday sunday
    visibility: public private
    necessity: optional mandatory required
    ordering: ascending descending
    theme: dark light
"""


def _read() -> tuple[dict[str, Terms], dict[str, Terms]]:
    members: dict[str, Terms] = {}
    asked: dict[str, Terms] = {}
    for number, line in enumerate(_FAMILIES.replace("\n        ", " ").strip().splitlines()):
        for table, words in zip((asked, members), line.split(":"), strict=True):
            for term in stems(words):
                table[term] = table.get(term, NOTHING) | {f"#{number}"}
    return members, asked


_MEMBERS, _ASKED = _read()
# Members that are everyday words too: they rival one another, but name no option by themselves.
_EVERYDAY = stems("""
    fly render railway compose express spark disk ghost rest cursor offset tab space local public private optional
    mandatory required dark light magic password cookie serial integer float decimal daily hourly nightly weekly monthly
    yearly annually quarterly parcel paddle resend clerk temporal bunny excel plausible polling squash rebase github
    email
""")
_KNOWN = frozenset(_MEMBERS)
OPTIONS = _KNOWN - _EVERYDAY


def families(found: Terms) -> Terms:
    return NOTHING.union(*map(_MEMBERS.__getitem__, found & _KNOWN))


def asked_for(found: Terms) -> Terms:
    """The families that words such as "database" or "hosting" ask for."""
    return NOTHING.union(*(_ASKED[term] for term in found if term in _ASKED))


def labels(found: Terms, among: Terms) -> Terms:
    """Those of the terms that only ask for one of these families."""
    return frozenset(term for term in found if _ASKED.get(term, NOTHING) & among)

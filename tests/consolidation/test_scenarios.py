"""What one remark does to an earlier one. Each remark is a chat of its own unless they are in a tuple."""

import pytest
from planting import consolidated

SUPERSEDES = [
    ("Use SendGrid for receipts.", "Switch receipts to Postmark."),
    ("Use Brightmail for receipts.", "Switch receipts to Quillpost."),
    ("We'll use RabbitMQ for the export queue.", "We'll use SQS for the export queue."),
    ("We're going with Leaflet for the route map.", "Replace Leaflet with MapLibre."),
    ("Host the dashboard on Heroku.", "Move the dashboard from Heroku to a box in the office."),
    ("Use SQLite, not MongoDB.", "SQLite keeps locking under two writers. «Move the CRM to Postgres.»"),
    ("Sessions expire after 30 minutes.", "Sessions expire after 8 hours from now on."),
    ("Keep backups for 30 days.", "Keep backups for 90 days."),
    ("Set the upload limit to 10 MB.", "Raise the upload limit to 25 MB."),
    ("Use Docker in development.", "We no longer use Docker in development."),
    ("We will not build a mobile app.", "We will build a mobile app after all."),
    ("Invoices go out through Mailgun.", "Invoices now go out through Postmark."),
    ("For seat booking we're going with a waiting list.", "Change of plan. «For seat booking we'll use a lottery.»"),
    ("Let's use cursor pagination.", "Switch pagination to plain offsets."),
    ("Use npm as the package manager.", "Use pnpm instead of npm."),
    ("Store avatars on local disk.", "Store avatars in S3 instead, the disk keeps filling up."),
    ("Run the stock sync nightly.", "Run the stock sync hourly instead."),
    ("Add a retry wrapper to the uploader.", "Remove the retry wrapper from the uploader."),
    ("Use Quillpost for newsletters.", "Drop Quillpost in favour of Brightmail."),
    ("Use Elasticsearch for recipe search.", "Elasticsearch eats memory. «Switch recipe search to plain indexes.»"),
    ("Going with a wizard for onboarding.", "Replace the onboarding wizard with a checklist."),
    ("assistant| I chose JWT for the kiosk session.", "Use cookies for the kiosk session instead."),
    ("Use Celery for reminders.", "commit| Replace Celery with Dramatiq for reminders"),
    ("requirement| Passwords must be at least 8 characters.", "requirement| Passwords must be at least 12 characters."),
    ("preference| Always indent with tabs.", "preference| Indent with spaces from now on."),
    ("data_source| Prices come from the Norfeed API.", "data_source| Prices now come from the Tickwell API."),
    ("We're going with paper tickets for entry.", "We're ditching paper tickets. «Use wristbands for entry.»"),
    ("Ship the survey as a web form.", "Let's ship the survey as a printed card instead."),
    ("Use Python 3.11 for the workers.", "Upgrade the workers to Python 3.13."),
    ("We'll send the rota by email.", "The rota goes out over WhatsApp from now on."),
    ("We'll keep scans in the database.", "Scans are moving out of the database and into object storage."),
    ("The timetable will be published as a PDF.", "Publish the timetable as a calendar feed instead."),
    ("We decided to write the importer in Python.", "We're rewriting the importer in Go."),
    (("Let's price it at 9 euros a month.", "assistant talk| Ok.", "hmm no, make it 12 euros a month"),),
    (("We'll sort the list by date.", "assistant talk| Ok.", "wait, no. «sort it by priority instead»"),),
    ("We'll store the audit log in MongoDB.", "Move the audit log to Postgres."),
    ("Allow cancellations up to 24 hours before.", "Allow cancellations up to 48 hours before."),
    (("Use Flask for the admin site.", "assistant talk| Fine.", "Scratch that, use Starlite."),),
    (("Let's go with Vitest.", "assistant talk| Good.", "Actually, use Jest."),),
    (("Name the tool Ferry.", "assistant talk| Done.", "On second thought, name the tool Barge."),),
    (("Save drafts as XML.", "assistant talk| Ok.", "talk| what time is it", "forget the xml, save drafts as JSON"),),
]

CONFLICTS = [
    ("Use Postgres for the ledger.", "assistant| I switched the ledger to MongoDB."),
    ("Use Postgres for the ledger.", "proposed| I suggest we move the ledger to MongoDB."),
    ("Never cache the price list.", "assistant| I'll cache the price list."),
    ("Use Postgres.", "Use MySQL."),
    ("Use Figma for mockups.", "Change the mockups to landscape."),
    ("For member login we'll use a shared code.", "For member login we'll use badge readers."),
    ("Use magic links for login.", "Switch admin login from magic links to passkeys."),
]

SAME = [
    ("Decision: keep timestamps in UTC.", "As a reminder, we decided to store timestamps in UTC."),
    ("Use PostgreSQL for the orders database.", "We're going with Postgres for orders."),
    ("For the blog we'll use Hugo, it builds in a second.", "We chose Hugo for the blog."),
    ("requirement| Card numbers must never be written to logs.", "Never write card numbers to the logs."),
    ("Store prices as integer paise.", "All prices are stored as integer paise, because floats drift."),
    ("We won't support Internet Explorer.", "Do not support Internet Explorer."),
    ("open_question| Who owns the domain renewal?", "open_question| Still open: who owns the domain renewal?"),
    ("Let's use UUIDs as primary keys.", "As agreed earlier, primary keys are UUIDs."),
    ("Sign-in uses passkeys.", "Use passkeys for login."),
    (
        "proposed| I recommend moving image resizing to a background worker.",
        "Move image resizing to a background worker.",
    ),
    ("proposed| I'd suggest Meilisearch for the catalogue search, with a nightly sync.", "Ok, go with Meilisearch."),
]

CLOSES = [
    ("open_question| Which database should we use for analytics?", "Use ClickHouse for analytics."),
    ("open_question| Should we bill monthly or yearly?", "We'll bill yearly."),
    ("open_question| Do we use Stripe or Razorpay for payouts?", "Go with Razorpay for payouts."),
    ("open_question| How long do we keep CCTV clips?", "Keep CCTV clips for 14 days."),
    ("open_question| Who signs off refunds?", "signal| Heard back on who signs off refunds: the shift lead. Settled."),
    ("open_question| Where do we host the status page?", "Host the status page on Netlify."),
    ("open_question| Do we need a cookie banner?", "We will not add a cookie banner."),
    ("open_question| Which payment provider do we go with? No idea yet.", "We're going with Mollie for payments."),
    ("open_question| What is the refund window?", "signal| Legal replied, the refund window is 21 days."),
    ("open_question| Who pays for return shipping?", "The customer pays for return shipping."),
    ("blocker| Can't test, we're waiting on the merchant account approval.", "signal| Merchant account got approved!"),
    ("open_question| Not sure yet which font we use for headings.", "We're going with Inter for headings."),
    ("promise| I'll send the tax forms to the accountant by Monday.", "signal| Sent the tax forms to the accountant."),
    ("promise| I'll write the onboarding guide next week.", "signal| The onboarding guide is done."),
    ("promise| I'll draft the privacy notice tomorrow.", "signal| the notice is finished"),
    ("promise| I'll rotate the deploy keys.", "signal| Rotated the deploy keys, but the backup job is not done yet."),
    ("promise| I'll add rate limiting to the signup form.", "commit talk| feat: add rate limiting to signup form"),
    ("blocker| We're blocked on the bank's sandbox credentials.", "signal| The sandbox credentials arrived today."),
    ("blocker| Can't launch until legal signs off the terms.", "signal| Legal signed off the terms."),
]

UNRELATED = [
    ("Use Redis for rate limits.", "Use Redis for the leaderboard."),
    ("Use Postgres for billing.", "Use MongoDB for the activity feed."),
    ("Use Redis for the session cache.", "Move the job queue from Redis to RabbitMQ."),
    ("Use magic links for tenant login.", "Switch landlord login to passwords."),
    ("Use React for the frontend.", "Use Tailwind for the frontend."),
    ("Use Jest for testing.", "Use Playwright for testing."),
    ("Store reports as CSV.", "Move the reports to S3."),
    ("Export invoices as CSV.", "Also export invoices as JSON."),
    ("Support Postgres.", "Support MySQL."),
    ("Use Postgres.", "For tests use SQLite rather than Postgres."),
    ("Keep audit logs for 7 years.", "Keep debug logs for 7 days."),
    ("Copy orders to the archive.", "Copy the archive to orders."),
    ("Deploy staging on Fridays.", "Deploy production on Mondays."),
    ("requirement| Checkout must be accessible.", "Switch checkout to Stripe."),
    ("requirement| Uploads must be scanned.", "requirement| From now on uploads must be encrypted."),
    ("Support English, French and German.", "Support English, Hindi and Tamil."),
    ("Remove agent 6.", "Remove agent 7."),
    ("Login codes expire after 10 minutes.", "Switch login to passkeys."),
    ("Use Vercel for the marketing site.", "Move the API to Hetzner."),
    ("Use Stripe for payments.", "Move payments to their own service."),
    ("Use React for the dashboard.", "Move the dashboard to the sidebar."),
    ("Use Docker for deployment.", "Remove the Docker healthcheck."),
    ("Add a `--json` flag to the list command.", "Move out/totals.json to out/cli/totals.json."),
    ("Put the fix in a new branch.", "Abandon the branch, and then add a fix for the second point."),
    (
        "Mirror syncs skip a folder if its size and date match those in the manifest.",
        "Change the manifest to one line a file.",
    ),
    ("open_question| Who maintains the payroll export?", "The payroll export will be CSV."),
    (
        "promise| We'll resolve the merge conflicts.",
        "signal| Resolve the merge conflicts, and check the hooks are in place.",
    ),
    ("Use React for the admin panel.", "Move the admin panel behind the VPN."),
    ("requirement| Dates must be shown in local time.", "requirement| From now on dates must be stored in UTC."),
    ("promise| I'll write the release notes.", "signal| Finished the release build."),
    ("Group by customer name.", "Group by branch name instead of by date."),
    ("Use a --quiet flag for the export command.", "Move the export command into cmd/export.py."),
    ("The nightly job should be: HEAD plus the local edits.", "Rebase first (move the nightly job to HEAD)."),
    ("Cap uploads at 5 MB.", "Cap uploads at 20 files."),
    ("open_question| Do we need a staging server?", "Use nginx on the staging server."),
    ("promise| I'll fix the export timeout.", "signal| Reproduced the export timeout, done for today."),
    ("Cache product pages.", "Do not cache the basket page."),
    ("Use Redis for sessions.", "Don't use Redis for the audit trail."),
    ("Use Sentry for error tracking.", "unsure| Switch error tracking to Rollbar."),
    ("commit| Increase the instance size", "talk| hello", "commit| Increase the instance size"),
    (("Use Tailwind for styling.", "assistant talk| Fine.", "Actually, use Postgres for the orders too."),),
    (("Use Vite.", "assistant talk| Fine.", "Actually, let's use Postgres."),),
    ("open_question| How long do we keep CCTV clips?", "Store CCTV clips in S3."),
    ("open_question| Postgres or MySQL for analytics?", "Use Postgres for billing."),
    ("open_question| Which database should we use for analytics?", "Use Grafana for analytics."),
    ("open_question| Should we bill monthly or yearly?", "Send the newsletter monthly."),
    ("open_question| Who signs off refunds?", "signal| Still no answer on who signs off refunds."),
    ("open_question| What is the refund window?", "signal| Finished the refund form."),
    ("open_question| Where do we host the status page?", "assistant| I hosted the status page on Netlify."),
    ("Use ClickHouse for analytics.", "open_question| Which database should we use for analytics?"),
    ("promise| I'll write the onboarding guide.", "signal| Finished the style guide."),
    ("promise| I'll write the onboarding guide.", "signal| Started the onboarding guide."),
    (
        "promise| I'll renew the mail certificate.",
        "signal| Wrote the runbook but haven't renewed the mail certificate.",
    ),
    ("promise| I'll review the onboarding guide.", "signal| Finished writing the onboarding guide."),
    ("signal| The onboarding guide is done.", "promise| I'll write the onboarding guide."),
    ("blocker| Blocked on the production API key.", "signal| The staging API key arrived."),
    (
        "blocker| Blocked on the bank's sandbox credentials.",
        "signal| Got a reply, still waiting for the sandbox credentials.",
    ),
]


@pytest.mark.parametrize("said", SUPERSEDES, ids=str)
def test_a_later_word_supersedes_and_is_quoted(said):
    old, new = consolidated(*said)
    assert (old.status, old.superseded_by, new.status) == ("superseded", new.id, "accepted")
    assert new.linked("supersedes") == [old.id]
    quoted = [("states", old.statement), ("supersedes", new.evidence[0].quote)]
    assert [(c.purpose, c.quote) for c in old.evidence] == quoted


@pytest.mark.parametrize("said", CONFLICTS, ids=str)
def test_an_unsure_pair_is_a_conflict_and_both_stand(said):
    first, second = consolidated(*said)
    assert first.status == "accepted"
    assert (first.linked("conflicts_with"), second.linked("conflicts_with")) == ([second.id], [first.id])


@pytest.mark.parametrize("said", SAME, ids=str)
def test_a_restatement_makes_one_record(said):
    (record,) = consolidated(*said)
    assert record.current
    assert record.seen_in == len(record.evidence) == 2
    assert record.id == consolidated(said[0])[0].id


@pytest.mark.parametrize("said", CLOSES, ids=str)
def test_an_answer_or_a_delivery_closes_and_is_quoted(said):
    waiting, *answers = consolidated(*said)
    assert waiting.status == "closed"
    assert [citation.purpose for citation in waiting.evidence] == ["states", "closes"]
    assert waiting.linked("settled_by") == [answer.id for answer in answers]


@pytest.mark.parametrize("said", UNRELATED, ids=str)
def test_remarks_that_only_sound_alike_stay_apart(said):
    records = consolidated(*said)
    assert records
    assert [(r.current, r.links, len(r.evidence)) for r in records] == [(True, (), 1)] * len(records)

"""Words that any software project uses. Two chats that share them are not therefore about the same one."""

import Stemmer

_WORDS = """
access account action admin agent agents.md ai algorithm analysis android angular ansible apache api app application
architecture argument array assistant async attachment auth authentication aws azure backend backup bash batch boolean
branch browser buffer bug build button cache callback changelog chat chatgpt check chrome class claude claude.md cli
client cloud code codebase codex column command comment commit compile component config configuration connection
console const container content context cpu cron css csv cursor dashboard data database dataset debug decision default
delete dependency deploy deployment design dev developer diff directory django doc docker docker-compose
docker-compose.yml dockerfile document documentation download e.g email endpoint env environment error eslint example
excel exception export express false fastapi feature fetch field file filter fix flag flask folder format framework
frontend function gemini git github github.com gitignore gitlab golang google graphql grep handler header host html
http https i.e image implementation import index index.html index.js index.ts input install integration interface ios
issue java javascript jest job json jwt key kubernetes lambda library lint linux list local localhost log logging
login mac macos main main.go main.py markdown memory merge message metadata method migration model module mongo mongodb
mysql network next.js nginx node node.js node_modules npm null numpy oauth object openai option output package
package.json page pandas parameter parser password path pdf performance php pip pipeline plan plugin port postgres
postgresql powershell print production project prompt pyproject.toml pytest python query question queue react readme
readme.md redis refactor regex release repo repository request requirements.txt response rest review route row ruby
rust schema script sdk search security server service session setting setup shell slack source sql sqlite src ssh
staging status storage string summary sync system table tailwind task template terminal test testing text timeout
timestamp todo token tool true tsconfig.json type typescript ubuntu update upload url user utf-8 uuid validation
variable version vite vscode vue web website windows workflow xml yaml yarn
"""
_STEMMER = Stemmer.Stemmer("english")
_STEMS = frozenset(_STEMMER.stemWords(_WORDS.split()))


def is_common(word: str) -> bool:
    """For a word in lower case, in any of its forms."""
    return _STEMMER.stemWord(word) in _STEMS

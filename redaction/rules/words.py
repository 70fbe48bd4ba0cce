"""Words that tell talk about a secret from the secret itself."""

import re

from ...text.wordlists import word_set

# What follows "password is" or "password:" in ordinary sentences and in code.
_ORDINARY = word_set("""
    a about above absent access account across actual add admin after again against all allow almost alone along
    already also always an and another any anything anywhere api app are arg argon array as ask async at attribute auth
    automatic available await away back backup bad base basic bcrypt be bearer because been before being below best
    better between big bitwarden blank body bool boolean both broken buffer bug built but button by byte cache call
    can cannot case cell change char character chat check choice choose chosen cipher class clear cleartext client
    code column come command common complex compulsory config confirm const constant content context cookie copy
    correct could create credential crypt current custom data database day db debug def default delete demo deploy
    design dev dict did different digest digit disable do doc docker does done down dummy during dynamic each early
    easy edit either else elsewhere email empty enable encrypt end enough enter entry env environment error even ever
    every everywhere exact example except exist expire external extra fail fake false feature fetch few field file fill
    final find fine first fix flag float flow follow for forgot forgotten form format found free fresh from full func
    function generate get git github give given global go gone good got had half handle hard hardcoded has hash have he
    header held help her here hidden hide high him his hold how however i id identical if implicit important in
    inactive include incorrect info inline input insecure inside instead int integer internal into invalid is issue it
    item its json just keep keepass kept kerberos key keychain keyring keystore known label lambda large last lastpass
    later ldap least leave left legacy length less let letter like limit line link list literal live load local lock
    log logic login long look lost low lowercase made main make manager mandatory manual many map mask match max may
    maybe me mean memory message method might min mine minimum mismatch missing mock mode model more most move much
    must my name native necessary need neither never new next nil no nobody none nor normal not note nothing now
    nowhere null number numeric oauth obj object obsolete obvious of off often ok okay old on once one only opaque open
    option optional or original other our out output outside over own page param parameter part pass passkey passphrase
    passwd password past path per permanent personal pin place placeholder plain plaintext please plus policy poor
    present previous print private problem prod production prompt property protect provide public put pw pwd query
    question quite random rather raw read ready real record redacted redundant ref refresh remove replace req request
    require required res reset response rest result return right risk root rotate rule run runtime safe said salt same
    sample save say schema screen scrypt second secret secure see seen self send sent separate server service session
    set setting setup shall share she short should show shown side sign similar simple since single size skip slow small
    so some someone something somewhere soon source special sso stale standard start state static status step still
    stolen stop storage store str string strong stub such support sure symbol system table take taken tbd temp temporary
    test text than thanks that the their them then there these they thing this those though three through thus time to
    today todo token tomorrow too toggle true try twice two type undefined under unique unknown unless unnecessary
    unsafe unset until up update uppercase url us use user username usual uuid val valid validate value var varchar
    variable vault verify very via view void wait want warn was way we weak well were what whatever when where whether
    which while who whole why will with within without word work would write written wrong yaml yes yesterday yet you
    your yours hai hain nahi kya ist est es
""")
_ENDING = re.compile(r"(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|[ts]ion|ment|ness|ity|[ae]nce|ical|ory|ent|i[sz]e)s?\Z")

# Defaults that are masked where they are set, but are everyday words elsewhere.
STOCK = word_set("""
    postgres postgresql mysql mariadb mongo mongodb redis oracle guest minio minioadmin rabbitmq elastic grafana ubuntu
    vagrant raspberry supabase airflow keycloak jenkins wordpress localhost changeme changeit welcome master django
""")

# Names with digits in them that turn up in talk about credentials.
TECHNICAL = re.compile(
    r"""(?ix)
    (?: (?:argon|sha|md|pbkdf|aes|rsa|hs|rs|es|ps|ed|x|utf|base|b|oauth|tls|ssl|http|ipv|pkcs|fido|blake|chacha|crc|
         u?int|float|win|iso|rfc|cve|ec|s|k|i|e|gpt|python|py|node|php|java|auth|log|neo|ntlmv|wpa|ssh|uuid|uuidv|
         varchar|char|nvarchar|scram-sha|hmac-sha|caching_sha|p|v|h|route|boto|psycopg|sqlite|office|o)
        [-_(]?\d[\d.]*\)?[a-z]{0,2}
      | \d[\d.,]*[-+]?(?:[a-z]{1,2}|bits?|bytes?|chars?|characters?|digits?|days?|hours?|hrs?|mins?|minutes?|secs?|
         seconds?|weeks?|months?|years?|words?|rounds?|password|fa)
      | (?-i:[A-Z]{2,6}-\d{1,4}) | \(?(?:\d+(?:\.\d+)?(?:h|m|s|ms)){1,3}\)?
      | \d{4}-\d\d-\d\dT[\d:.]+Z? | (?:u?int|float)\d+array | (?:ctrl|cmd|alt|shift)(?:\+\w+)+
      | \#\d+ | \d+(?:[-./:]\d+)+ | \d+[%+]
    ) (?:[-_/+](?:[a-z]+\d{0,3}|\d{1,4}))*
    """
)

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def parts(name: str) -> list[str]:
    """The words and numbers of a name in any style, in lower case."""
    return [part.lower() for part in _PART.findall(name)]


def listed(word: str) -> bool:
    return word.lower() in _ORDINARY or word.lower().removesuffix("s") in _ORDINARY


def ordinary(word: str) -> bool:
    lower = word.lower()
    if listed(lower):
        return True
    return len(word) > 4 and word.isalpha() and (word[1:].islower() or word.isupper()) and bool(_ENDING.search(lower))

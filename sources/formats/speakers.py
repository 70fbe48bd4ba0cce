"""The words by which transcripts name their speakers, and the furniture of a chat's page, by language."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple


class Language(NamedTuple):
    """Each field is a list with `|` between its entries."""

    user: str
    assistant: str  # beside the English words and the products' names, which every language uses
    user_said: str  # a whole label, as a chat's page has it
    said: str  # the assistant's, with `{}` for its name
    furniture: str  # whole lines, as patterns


ENGLISH = "en"
LANGUAGES = {
    "de": Language(
        "Du|Sie|Ich|Benutzer|Benutzerin|Nutzer|Nutzerin|Mensch",
        "Assistent|Assistentin|KI",
        "Du hast gesagt|Du sagtest|Sie sagten|Sie haben gesagt",
        "{} hat gesagt|{} sagte",
        r"Code kopieren|Kopieren\n+Bearbeiten|Nachgedacht für .{1,30}|Zum Inhalt springen|Chatverlauf|Quellen"
        r"|(?:ChatGPT|Gemini) kann Fehler machen.*",
    ),
    "fr": Language(
        "Vous|Moi|Utilisateur|Utilisatrice|Humain",
        "IA",
        "Vous avez dit|Tu as dit",
        "{} a dit",
        r"Copier le code|Copier\n+Modifier|(?:Réflexion durant|A réfléchi pendant) .{1,30}|Historique de chat"
        r"|(?:Ignorer et passer|Passer) au contenu|ChatGPT peut (?:faire|commettre) des erreurs.*",
    ),
    "es": Language(
        "Tú|Usted|Yo|Usuario|Usuaria|Humano",
        "Asistente|IA",
        "Dijiste|Tú dijiste|Has dicho",
        "{} dijo|{} ha dicho",
        r"Copiar código|Copiar\n+Editar|(?:Pensado durante|Pensó por) .{1,30}|Ir al contenido|Historial del chat"
        r"|Memoria actualizada|ChatGPT puede cometer errores.*",
    ),
    "pt": Language(
        "Você|Eu|Usuário|Usuária|Utilizador|Humano",
        "Assistente|IA",
        "Você disse|Disseste",
        "O {} disse|{} disse",
        r"Pensou (?:por|durante) .{1,30}|Pular para o conteúdo|O ChatGPT pode cometer erros.*",
    ),
    "it": Language(
        "Tu|Io|Utente",
        "Assistente|IA",
        "Hai detto",
        "{} ha detto",
        r"Copia codice|Copia\n+Modifica|Ha (?:pensato|ragionato) per .{1,30}|ChatGPT può commettere errori.*",
    ),
    "nl": Language(
        "Jij|Ik|Gebruiker", "Assistent", "Jij zei|Je zei", "{} zei", r"Code kopiëren|ChatGPT kan fouten maken.*"
    ),
    "pl": Language(
        "Ty|Ja|Użytkownik",
        "Asystent",
        "Powiedziałeś|Powiedziałaś|Powiedziałeś(-aś)|Napisałeś(-aś)",
        "{} powiedział",
        r"Skopiuj kod|ChatGPT może popełniać błędy.*",
    ),
    "tr": Language("Siz|Sen|Ben|Kullanıcı", "Asistan", "Dediniz ki", "{} dedi ki|{} dedi", r"Kodu kopyala"),
    "ru": Language(
        "Вы|Ты|Я|Пользователь|Человек",
        "Ассистент|Помощник|ИИ",
        "Вы сказали",
        "{} сказал",
        r"Копировать код|Копировать\n+Редактировать|Думал на протяжении .{1,30}|ChatGPT может допускать ошибки.*",
    ),
    "uk": Language("Ви|Я|Користувач", "Асистент|ШІ", "Ви сказали", "{} сказав", r"Копіювати код"),
    "id": Language("Anda|Saya|Pengguna", "Asisten", "Anda bilang|Anda berkata", "{} bilang|{} berkata", r"Salin kode"),
    "vi": Language("Bạn|Tôi|Người dùng", "Trợ lý", "Bạn đã nói", "{} đã nói", r"Sao chép mã"),
    "ar": Language("أنت|أنا|المستخدم", "المساعد", "لقد قلت|أنت قلت", "قال {}|{} قال", r"نسخ الكود"),
    "hi": Language(
        "आप|मैं|उपयोगकर्ता|यूज़र|यूजर",
        "सहायक|असिस्टेंट|एआई",
        "आपने कहा|मैंने कहा",
        "{} ने कहा",
        r"कोड कॉपी करें|ChatGPT (?:से )?ग़?ल(?:ति|ती).*",
    ),
    "zh": Language(
        "你|您|我|用户|用戶|使用者|人类|人類",
        "助手|助理|AI助手|AI 助手|豆包|Kimi|通义千问|文心一言",
        "你说|您说|我说|你說|您說|我說",
        "{} 说|{}说|{} 說|{}說",
        r"复制代码|複製程式碼|复制\n+编辑|(?:已思考|思考了|已深度思考).{1,30}|跳至内容|历史聊天记录"
        r"|ChatGPT 也?可能[会會][犯出][错錯].*",
    ),
    "ja": Language(
        "あなた|私|ユーザー|ユーザ",
        "アシスタント",
        "あなたの発言|あなたのプロンプト",
        "{} の発言|{} の回答",
        r"コードをコピーする|コピーする\n+編集する|思考時間: .{1,30}|ChatGPT の回答は必ずしも正しいとは限りません.*",
    ),
    "ko": Language(
        "나|사용자",
        "어시스턴트",
        "나의 말",
        "{}의 말",
        r"코드 복사|복사\n+편집|.{1,20} 동안 생각함|ChatGPT는 실수를 할 수 있습니다.*",
    ),
}

_PRODUCTS = (
    r"ChatGPT|Claude|Gemini|Assistant|AI|Response|(?:GitHub[ \xa0])?Copilot|Cursor|Grok|DeepSeek|GPT(?:-[\w.]+)?"
)
_ENGLISH_USER = "You|User|Human|Me|Prompt"


def _entries(*fields: str) -> list[str]:
    return [entry for field in fields for entry in field.split("|")]


def _any_of(entries: Iterable[str]) -> str:
    """With accents composed or not, as macOS saves them."""
    spellings = {unicodedata.normalize(form, entry) for entry in entries for form in ("NFC", "NFD")}
    return "|".join(re.escape(spelling).replace(r"\ ", r"[ \xa0]") for spelling in sorted(spellings, reverse=True))


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", " ".join(word.split())).casefold()


def _all(field: str) -> list[str]:
    return _entries(*(getattr(language, field) for language in LANGUAGES.values()))


_NAME = rf"(?:{_PRODUCTS}|{_any_of(_all('assistant'))})"
ASSISTANT_SAID = _any_of(_all("said")).replace(r"\{\}", "(?:ChatGPT|Claude|Gemini|Copilot|Grok|DeepSeek)")
SPEAKER = (
    rf"(?:(?P<user_said>{_any_of(_all('user_said'))})|(?P<assistant_said>{ASSISTANT_SAID})"
    rf"|(?:(?P<user>{_ENGLISH_USER}|{_any_of(_all('user'))})|(?P<assistant>{_NAME}))(?P<said>[ \xa0](?:said|asked))?)"
)
FURNITURE = "|".join(language.furniture for language in LANGUAGES.values())

_SPOKEN_IN: dict[str, list[str]] = {_folded(word): [ENGLISH] for word in _entries(_ENGLISH_USER)}
for _name, _language in LANGUAGES.items():
    for _word in _entries(_language.user, _language.assistant, _language.user_said):
        _SPOKEN_IN.setdefault(_folded(_word), []).append(_name)


def languages_of(label: re.Match[str]) -> tuple[str, ...]:
    """Returns the languages that have a label that `SPEAKER` matched; none if any language may use it."""
    return tuple(_SPOKEN_IN.get(_folded(label["user_said"] or label["user"] or label["assistant"] or ""), ()))

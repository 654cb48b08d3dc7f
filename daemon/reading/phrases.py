"""The words that mail apps put around earlier mail, in the languages that they come in."""

import re


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


# In these lists an underscore stands for a space.
LABELS = {
    "sender": _any(
        "From Von De De_la de_la Da Van Fra Från Od Mittente Nadawca Lähettäjä Saatja Feladó Šalje"
        " Kimden От Від Από 差出人 送信者 发件人 寄件者 보낸_?사람"
    ),
    "reply_to": _any(
        "Reply-[Tt]o Reply_[Tt]o Antwort_an Répondre_à Responder_a Rispondi_a Antwoord_aan"
        " Svar_till? Odpowiedź_do"
    ),
    "date": _any("Date Datum Fecha Data Dato Dátum Dată Päivämäärä Tarih Дата 日付 日期 날짜"),
    "sent": _any(
        "Sent Gesendet Envoyé(?:_le)? Message_du Enviad[oa](?:_el|_em)? Inviato Verzonden Sendt"
        " Skickat Wysłano Odesláno Elküldve Lähetetty Gönderilen Gönderildi Отправлено Надіслано"
        " 送信日時 发送时间 보낸_날짜"
    ),
    "subject": _any(
        "Subject Betreff Objet Sujet Asunto Assunto Oggetto Onderwerp Emne Ämne Aihe Temat Předmět"
        " Predmet Tárgy Subiect Konu Тема Θέμα 件名 主题 主旨 제목"
    ),
    "to": _any(
        "To An À A Pour Para Aan Till? Do Adresat Komu Pre Prima Vastaanottaja Címzett Către Kime"
        " Кому 宛先 收件人 收件者 받는_?사람"
    ),
    "other": _any(
        "C[Cc] B[Cc][Cc] Kopi[aeo]? Kópia Copie_à D[Ww] Bilgi Másolat(?:ot_kap)? Копия Копія 抄送"
        " Importance Attachments Organization"
    ),
}

WROTE = re.compile(
    _any(
        r"\bwrote \bwrites \bschrieb a_écrit escribió escreveu ha_scritto schreef geschreven"
        r" \bskrev kirjoitti napisał pisze napsal napísal írta a_scris yazdı написал написав пишет"
        r" пише έγραψε 写道 寫道 書きました 작성"
    )
)

OPENS_ATTRIBUTION = re.compile(
    r"[-\s]*(?:"
    + _any(r"On Am Le El Em Il Op Den Dne Dnia W_dniu In_data På Pe D\. 在")
    + r"\s|(?:\w{2,4}[.,]{0,2} )?\d)"
)

FORWARDED = re.compile(
    _any(
        "forward weitergeleitet transféré transmis reenviad encaminhad inoltrat doorgestuurd"
        " videresend vidarebefordra välitetty edelleenlähetetty przekaz p[řr]eposl továbbított"
        " proslijeđ redirecționat iletil ileti_başlangıcı перес[ыл] перенаправ 転送 转发 轉寄 전달"
    ),
    re.I,
)

ORIGINAL_MESSAGE = re.compile(
    _any(
        "original_message ursprüngliche_nachricht original-?nachricht message_d.origine"
        " mensaje_original mensagem_original messaggio_originale oorspronkelijk_bericht"
        " op+rin[dn]elig_mel?d исходное_сообщение 原始邮件 元のメッセージ"
    ),
    re.I,
)

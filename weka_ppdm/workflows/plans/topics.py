"""What an attribute's name says it is about, in English and the larger languages of Europe."""

import re
import unicodedata
from enum import Enum


def _any(words: str, stems: str = "") -> re.Pattern[str]:
    """A word must stand alone. A stem may be part of a longer word, and _ is an optional space."""
    choices = [*(rf"\b{word}s?\b" for word in words.split()), *stems.split()]
    return re.compile("|".join(choices).replace("_", " ?"))


class Topic(Enum):
    FREE_TEXT = _any(
        "note text memo message reply feedback story nota",
        "comment remark descri freetext narrative bemerk kommentar notiz beschreib anmerk "
        "remarque observacion opmerk comentari",
    )
    # A word for a name, which may be a town's or a drug's.
    NAME = _any("name nom nombre nome naam", r"name\b")
    PERSONS_NAME = _any(
        "initial alias login signature spouse kin prenom apellido cognome sobrenome",
        "(?:first|last|full|sur|fore|given|middle|family|nick|user|maiden|birth)_name "
        "(?:vor|nach|geburts|familien)name (?:voor|achter)naam",
    )
    EMAIL = _any("mail courriel correo", "e_mail")
    CONTACT = _any(
        "tel mobile fax handy ip url lat lon lng gps rue calle via photo",
        "phone telefon addr adres direccion indirizzo street strasse straat anschrift haus_n "
        "house_n latitude longitude coordinate website",
    )
    POST_CODE = _any("zip plz cp pin_code", "zip_?code post_code postal postleitzahl postnummer")
    # A number that is issued to one person.
    PERSONAL_KEY = _any(
        "ssn nhs mrn nino bsn dni nie nif cpf nir ahv",
        "social_sec passport reisepass ausweis national_(?:id|insurance) (?:tax|steuer)_(?:id|n) "
        "medical_record codice_fiscale personnummer versicherten_n sozialversicherung",
    )
    KEY = _any(
        "iban vin imei uuid guid card plate token hash police poliza polis",
        "policy policen account konto licen[cs]e password serial vertrag kennzeichen",
    )
    ID = _any("id key index", r"identif (?:patient|customer|client|user|member|person|subject)id\b")
    NUMBER = _any("no nr num number code ref reference numero", r"n(?:umber|ummer|r)\b")
    PERSON = _any(
        "user pat",
        "patient pacient customer client kunde member mitglied person employee mitarbeiter "
        "student pupil subject participant respondent insured holder",
    )
    OTHER_PARTY = _any(
        "gp ward site shop store agent",
        "doctor physician arzt nurse provider clinic hospital branch product department manager",
    )
    BIRTH = _any("dob yob born geb", "birth geburt naissance nacimiento nascita geboorte jahrgang")
    PLACE = _any(
        "city town state county area ort stadt land ville pays pais ciudad citta plaats",
        "country region district province municipal borough village wohnort bundesland woonplaats "
        "neighbou?rhood location commune",
    )
    DEMOGRAPHIC = _any(
        "age sex race job title degree rank alter sexe sexo sesso edad beruf children",
        "gender geschlecht geslacht leeftijd ethnic nationali citizen staatsang marital married "
        "familienstand (?:etat|estado)_civil relationship occupation profession employer "
        "employment work_class educat school bildung language household",
    )
    SENSITIVE = _any(
        "dx icd[0-9]* hiv drug party union debt",
        "diagnos disease illness condition disorder symptom treatment therap medicat prescri "
        "allerg disab pregnan smok alcohol cancer krankheit befund medikament maladie enfermedad "
        "religio konfession politic orientation convict crim offen[cs]e",
    )
    MONEY = _any(
        "pay wage fee price lohn",
        "salar income einkommen gehalt salaire revenu ingreso earning capital balance amount "
        "premium betrag beitrag pramie cost kosten charge spend",
    )


def topics_of(name: str) -> set[Topic]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    plain = unicodedata.normalize("NFKD", parted.casefold()).encode("ascii", "ignore").decode()
    words = " ".join(re.findall("[a-z]+", plain))
    return {topic for topic in Topic if topic.value.search(words)}

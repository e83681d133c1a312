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
        "comment remark freetext narrative bemerk kommentar notiz anmerk remarque observacion "
        "opmerk comentari",
    )
    DESCRIPTION = _any("desc", "descri beschreib")
    # A word for a name, which may be a town's or a drug's.
    NAME = _any("name nom nombre nome naam", r"name\b")
    PERSONS_NAME = _any(
        "initial alias login signature prenom apellido cognome sobrenome",
        "(?:first|last|full|sur|fore|given|middle|family|nick|user|maiden|birth)_name "
        "(?:vor|nach|geburts|familien)name (?:voor|achter)naam",
    )
    THING = _any("item plan course model", "product produkt article artikel category")
    EMAIL = _any("mail courriel correo", "e_mail")
    PHONE = _any("tel mobile fax handy portable movil", "phone telefon")
    ADDRESS = _any(
        "ip url lat lon lng gps rue calle via photo",
        "addr adres direccion domicil indirizzo street strasse straat anschrift haus_n house_n "
        "latitud longitud breitengrad langengrad coordinate koordinate website",
    )
    POST_CODE = _any(
        "zip plz c_p pin_code",
        "zip_?code post_code postal_code (?:code|codigo)_postal postleitzahl postnummer",
    )
    # A number that is issued to one person.
    PERSONAL_KEY = _any(
        "ssn nhs mrn nino bsn dni nie nif cpf nir ahv badge",
        "social_sec passport reisepass ausweis national_(?:id|insurance) (?:tax|steuer)_(?:id|n) "
        "medical_record codice_fiscale personnummer versicherten_n sozialversicherung matri[ck]",
    )
    KEY = _any(
        "iban vin imei card plate acct police poliza polis",
        "policy policen account konto licen[cs]e serial vertrag kennzeichen",
    )
    PART_OF_A_KEY = _any(
        "bic blz swift", "sort_code routing bankleitzahl card_(?:last|end) password"
    )
    ID = _any(
        "id key index uuid guid token hash",
        r"identif (?:patient|customer|client|user|member|person|subject)id\b",
    )
    NUMBER = _any("no nr num number code ref reference numero", r"n(?:umber|ummer|r)\b")
    PERSON = _any(
        "user pat salarie alumno eleve",
        "patient pacient customer client kunde member mitglied person employee mitarbeiter "
        "student pupil subject participant respondent insured holder",
    )
    OTHER_PERSON = _any(
        "gp agent contact spouse kin tutor madre padre mere pere mutter vater by",
        "doctor physician arzt medecin nurse teacher lehrer manager supervisor guardian mother "
        "father",
    )
    ORGANISATION = _any(
        "ward site shop store household family", "provider clinic hospital branch department"
    )
    BIRTH = _any(
        "dob yob born geb f_nac", "birth geburt naissance nacimiento nascita geboorte jahrgang"
    )
    PLACE = _any(
        "city town state county area ort stadt land ville pays pais ciudad citta plaats live",
        "country region district provinc municipal borough village wohnort bundesland woonplaats "
        "neighbou?rhood location commune localidad residen",
    )
    DEMOGRAPHIC = _any(
        "age how_old sex race job title degree rank alter sexe sexo sesso edad beruf poste puesto "
        "children enfant hijo kinder tenure",
        "gender genero geschlecht geslacht anrede civilite salutation leeftijd lebensalter ethnic "
        "nationali citizen staatsang marital married fam(?:ilien)?_stand (?:etat|estado)_civil "
        "relationship occupation profession position employer employment work_class seniority "
        "anciennete educat school bildung language household_size",
    )
    SENSITIVE = _any(
        "dx icd hiv drug party union debt",
        "diagnos disease illness condition disorder symptom treatment therap medicat prescri "
        "allerg disab pregnan smok alcohol cancer krankheit befund medikament maladie enfermedad "
        "religio konfession politic orientation convict crim offen[cs]e",
    )
    MONEY = _any(
        "pay wage fee price sum lohn salario",
        "salary salaries income einkommen gehalt salaire revenu ingreso earning capital balance "
        "amount premium summe betrag beitrag pramie cost kosten charge spend",
    )


def topics_of(name: str) -> set[Topic]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    plain = unicodedata.normalize("NFKD", parted.casefold()).encode("ascii", "ignore").decode()
    words = " ".join(re.findall("[a-z]+", plain))
    return {topic for topic in Topic if topic.value.search(words)}

"""What an attribute's name says it is about, in English and the larger languages of Europe."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache

from weka_ppdm.data.header import Attribute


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
    NAME = _any("name nm nom nombre nome naam navn namn nimi", r"name\b")
    PERSONS_NAME = _any(
        "initials alias login fname lname signature prenom apellido cognome sobrenome imie "
        "nazwisko jmeno prijmeni soyad имя фамилия фио 姓名 氏名 名前 이름 성명",
        "(?:first|last|full|sur|fore|given|middle|family|nick|user|maiden|birth)_n(?:ame|m) "
        "(?:vor|nach|geburts|familien)name (?:voor|achter)naam (?:for|e[ft]ter)na[vm]n "
        "(?:etu|suku)nimi",
    )
    THING = _any(
        "item plan course model type status segment", "product produkt article artikel category"
    )
    EMAIL = _any("mail courriel correo", "e_mail")
    PHONE = _any("tel tlf mobile fax handy portable movil", "phone telefon whats_app")
    ADDRESS = _any(
        "ip url rue calle via photo",
        "addr adres direccion domicil indirizzo street strasse straat anschrift haus_n house_n "
        "website",
    )
    COORDINATE = _any(
        "lat lon lng gps", r"latitud longitude?\b breitengrad langengrad coordinate koordinate"
    )
    POST_CODE = _any(
        "zip plz c_p pin_code",
        "zip_?code post_code postal_code (?:code|codigo)_postal postleitzahl postnummer",
    )
    # A number that is issued to one person.
    PERSONAL_KEY = _any(
        "pid pidp persid ssn nhs mrn nino bsn dni nie nif cpf nir ahv badge pesel upn uln",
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
        "id key index uuid guid token hash pid uid hid",
        r"identif (?:pat|patient|cust|customer|client|user|member|person|pers|subj|subject|resp"
        r"|respondent|empl?|employee|student|case|record|row|visit|device|hh|household|fam)id\b"
        r" subjid\b",
    )
    NUMBER = _any(
        "no nr num number code ref reference numero", r"n(?:umber|ummer|r)\b \b(?:pat|emp|cust)no\b"
    )
    PERSON = _any(
        "user pat pt cust emp resp salarie alumno eleve patno empno custno emplid resident staff "
        "worker child learner guest",
        "patient pacient customer client kunde member mitglied person employee mitarbeiter "
        "student pupil subj participant respondent insured holder candidate applicant driver "
        "passenger voter taxpayer athlete payroll",
    )
    OTHER_PERSON = _any(
        "gp agent contact spouse kin tutor madre padre mere pere mutter vater by lead leader boss "
        "coach",
        "doctor physician arzt medecin nurse teacher lehrer manager supervisor guardian mother "
        "father therapist surgeon dentist consultant counsell?or assistant reports_to "
        "(?:social|case|key)_worker",
    )
    HOUSEHOLD = _any("hh hid hhid famid family", "household hhold dwelling haushalt menage hogar")
    ORGANISATION = _any(
        "ward site shop store team class", "provider clinic hospital branch department"
    )
    SURVEY_WEIGHT = _any(
        "wgt wght pwgtp wgtp perwt hhwt fnlwgt wtfinl pspwght dweight anweight",
        r"(?:sampl\w*|survey|design|person|individual|household|hh|final|base|expansion|analysis"
        r"|grossing|calibrat\w*|stratification|sectional|longitudinal|replicate|\bp)_"
        r"(?:weight|wgt|wt)s?\b (?:grossing|expansion|weighting)_factor hochrechn ponderation",
    )
    TIME = _any("date day week month year time hour period step t datum", "timestamp")
    BIRTH = _any(
        "dob yob born geb f_nac bday bdate d_o_b ddn geboren fecha_nac date_nais",
        r"birth brth geburt naissance nacimiento nascimento nascita geboorte jahrgang dob\b",
    )
    PLACE = _any(
        "city town state county area ort stadt land ville pays pais ciudad citta plaats live",
        "country region district provinc municipal borough village wohnort bundesland woonplaats "
        "neighbou?rhood location commune localidad residen(?:c|z|tial)",
    )
    AGE = _any("age how_old alter edad", r"\bage(?:grp|group|cat|band|yr) leeftijd lebensalter")
    BODY = _any("height weight ht wt bmi waist grosse gewicht taille poids talla peso", "body_mass")
    DEMOGRAPHIC = _any(
        "sex race job title degree rank sexe sexo sesso beruf poste puesto children enfant hijo "
        "kinder tenure gndr edu educ occ occup eth ethn hispan marst marstat mstat empstat work "
        "industry sector urban rural veteran eal ell",
        "gender genero geschlecht geslacht anrede civilite salutation ethnic "
        "nationali citizen staatsang marital married fam(?:ilien)?_stand (?:etat|estado)_civil "
        "relationship occupation profession position employer employment work_class seniority "
        "anciennete educat school bildung language (?:household|hh)_size year_(?:group|level) "
        r"\bnc_year grade_level",
    )
    SENSITIVE = _any(
        "dx icd hiv drug party union debt aids std sti tb copd chd chf cad cvd ckd htn dm ptsd "
        "adhd flu covid stroke tumou?r ldl hdl sbp dbp bp hba fsm frl sen iep ehcp",
        "diagnos disease illness condition disorder symptom treatment therap medicat prescri "
        "allerg disab pregnan smok alcohol cancer krankheit befund medikament maladie enfermedad "
        "religio konfession politic orientation convict crim offen[cs]e diabet hypertens asthma "
        "depress anxiety dementia alzheim epilep schizo bipolar psychiat mental suicid obes "
        "heart_(?:attack|failure) cardi infarct angina infect hepat syphil leuk[ae] syndrome "
        r"abortion addict cannabis opioid glucose cholesterol blood_press insulin \witis\b "
        r"\wosis\b \w[ae]mia\b \wopathy\b \bhealth_(?:$|status|problem|in_general) "
        "special_need (?:free|reduced)_(?:lunch|meal) looked_after foster_care child_protect "
        "safeguard exclusion expulsion suspension homeless refugee_status asylum_seek",
    )
    MONEY = _any(
        "pay wage fee price sum lohn salario",
        "salary salaries income einkommen gehalt salaire revenu ingreso earning capital balance "
        "amount premium summe betrag beitrag pramie cost kosten charge spend",
    )


_FILLERS = ("of", "the", "de", "du", "del", "s", "unique", "internal", "pseudo", "anon", "study")
# As in birthDate and HIVStatus, but not in IDs.
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z](?!s(?![a-z]))[a-z])")


def words_of(name: str) -> str:
    parted = _BETWEEN_WORDS.sub(" ", name).replace("#", " no ")
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", parted.casefold()))
    return " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", plain)))


def numbered_by(name: str) -> frozenset[Topic]:
    """What a key's name says it numbers: a patient in `patient_id`, a type in `patient_type_id`."""
    words = [word for word in words_of(name).split() if word not in _FILLERS]
    meant = [
        word for word in words if _topics(word) - {Topic.ID, Topic.NUMBER} or not _topics(word)
    ]
    if not meant:
        return frozenset()
    return _topics(meant[-1] if meant[0] == words[0] else meant[0])


def heading_of(attribute: Attribute) -> str:
    """What says most about it: its name, or the description of one such as `v12` or `item3`."""
    if not attribute.description:
        return attribute.name
    vague = topics_of(attribute.name) <= {Topic.THING, Topic.TIME}
    return attribute.description if vague and topics_of(attribute.description) else attribute.name


def wording_of(attribute: Attribute) -> str:
    """The words of both its name and its description."""
    return words_of(f"{attribute.name} {attribute.description}")


def topics_of(name: str) -> frozenset[Topic]:
    return _topics(words_of(name))


# The names of a wide table often differ only in their digits.
@lru_cache(maxsize=1024)
def _topics(words: str) -> frozenset[Topic]:
    return frozenset(topic for topic in Topic if topic.value.search(words))

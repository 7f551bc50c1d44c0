//! The detectors of personal data: what a column's name and values look like for each `class.*` tag.

use std::net::IpAddr;
use std::sync::LazyLock;

use iban::Iban;
use regex::Regex;

/// How one class of data is recognized.
pub struct Detector {
    pub tag: &'static str,
    /// What its values are called, in the plural.
    pub noun: &'static str,
    /// Runs of words that suggest it in a column's name, separated by `|`.
    names: &'static str,
    values: Option<ValueTest>,
}

/// What a value of a class looks like.
struct ValueTest {
    pattern: &'static str,
    /// A test of what the pattern matched.
    is_valid: fn(&str) -> bool,
    has_checksum: bool,
    /// Whether ordinary values, such as order numbers, seldom pass. Only then do values alone suggest the class.
    is_distinctive: bool,
}

const fn by_name(tag: &'static str, noun: &'static str, names: &'static str) -> Detector {
    Detector { tag, noun, names, values: None }
}

impl Detector {
    const fn with_form(self, pattern: &'static str, is_valid: fn(&str) -> bool) -> Self {
        Self { values: Some(ValueTest { pattern, is_valid, has_checksum: false, is_distinctive: true }), ..self }
    }

    const fn with_checksum(self, pattern: &'static str, is_valid: fn(&str) -> bool) -> Self {
        Self { values: Some(ValueTest { pattern, is_valid, has_checksum: true, is_distinctive: true }), ..self }
    }

    /// For a plain run of digits, of which about one in ten passes by chance.
    const fn with_weak_checksum(self, pattern: &'static str, is_valid: fn(&str) -> bool) -> Self {
        Self { values: Some(ValueTest { pattern, is_valid, has_checksum: true, is_distinctive: false }), ..self }
    }
}

/// A plain run of digits is not taken for a phone number, since most are ids.
const PHONE: &str = r"\+[1-9][0-9 ().-]{6,18}[0-9]|\(0?[0-9]{2,4}\) ?[0-9]{3,4}[ .-]?[0-9]{4}\b|\b[2-9][0-9]{2}[.-][0-9]{3}[.-][0-9]{4}\b|\b0[1-9][0-9]{1,3} [0-9]{3,4} ?[0-9]{3,4}\b";
const US_TAX_NUMBER: &str = r"\b[0-9]{3}-[0-9]{2}-[0-9]{4}\b";

static DETECTORS: [Detector; 17] = [
    by_name("class.email_address", "e-mail addresses", "email|e mail|mail address")
        .with_form(r"[\w.%+'-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}", |_| true),
    by_name("class.phone_number", "phone numbers", "phone|telephone|mobile|tel|fax|msisdn")
        .with_form(PHONE, |text| (8..=15).contains(&digits(text).len())),
    by_name("class.credit_card", "card numbers", "credit card|card number|card no|card num|cc number|ccn")
        .with_checksum(r"\b(?:[3-6][0-9]{3}|2[2-7][0-9]{2})(?:[ -]?[0-9]){9,15}\b", passes_luhn),
    by_name("class.iban_code", "IBANs", "iban")
        .with_checksum(r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", |text| {
            text.parse::<Iban>().is_ok()
        }),
    by_name("class.ip_address", "IP addresses", "ip|ipv4|ipv6")
        .with_form(r"\b[0-9]{1,3}(?:\.[0-9]{1,3}){3,}\b|\b[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}\b", |text| {
            text.parse::<IpAddr>().is_ok()
        }),
    by_name("class.us_ssn", "US social security numbers", "ssn|social security").with_form(US_TAX_NUMBER, is_ssn),
    by_name("class.us_itin", "US taxpayer numbers", "itin").with_form(US_TAX_NUMBER, is_itin),
    by_name("class.uk_nino", "UK national insurance numbers", "nino|national insurance|ni number")
        .with_form(r"\b[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?[0-9]{2}){3} ?[A-D]\b", |text| {
            !["BG", "GB", "KN", "NK", "NT", "TN", "ZZ"].iter().any(|unused| text.starts_with(unused))
        }),
    by_name("class.uk_nhs", "UK NHS numbers", "nhs")
        .with_weak_checksum(r"\b[0-9]{3} ?[0-9]{3} ?[0-9]{4}\b", is_nhs_number),
    by_name("class.br_cpf", "Brazilian CPF numbers", "cpf")
        .with_weak_checksum(r"\b[0-9]{3}\.?[0-9]{3}\.?[0-9]{3}-?[0-9]{2}\b", is_cpf),
    by_name("class.de_tax_id", "German tax ids", "steuer id|steuerid|idnr|tax id")
        .with_weak_checksum(r"\b[1-9][0-9](?: ?[0-9]{3}){3}\b", is_german_tax_id),
    by_name("class.ca_social_insurance_number", "Canadian social insurance numbers", "sin|social insurance")
        .with_weak_checksum(r"\b[1-79][0-9]{2}[ -]?[0-9]{3}[ -]?[0-9]{3}\b", passes_luhn),
    by_name(
        "class.name",
        "names of people",
        "first name|last name|full name|given name|family name|maiden name|firstname|lastname|surname|customer name|employee name|patient name",
    ),
    by_name("class.date_of_birth", "dates of birth", "dob|date of birth|birth date|birthdate|birthday|born on"),
    by_name(
        "class.location",
        "addresses",
        "street|postcode|postal code|zip code|zipcode|home address|billing address|shipping address|address line",
    ),
    by_name("class.passport", "passport numbers", "passport"),
    by_name("class.driver_license", "driving licence numbers", "driver license|drivers license|driving licence"),
];

/// A name that ends in one of these words is about such data, and does not hold it: `email_count`.
const QUALIFIERS: [&str; 9] = ["count", "type", "status", "verified", "flag", "at", "sent", "hash", "consent"];

/// With fewer values than this, a weak checksum needs the column's name to agree.
const FEWEST_VALUES_FOR_WEAK_CHECKSUM: usize = 10;
/// Only the start of a long text is read.
const LONGEST_VALUE: usize = 10_000;

/// The evidence that a column holds a class of data.
pub struct Detection {
    pub detector: &'static Detector,
    pub is_named: bool,
    /// How many of the values hold one.
    pub matches: usize,
    pub has_checksum: bool,
    pub is_confident: bool,
}

/// The classes that a column may hold, by its name and by some of its values. `is_text` is false for numbers, dates
/// and the like.
pub fn detect(name: &str, values: &[String], is_text: bool) -> Vec<Detection> {
    static PATTERNS: LazyLock<Vec<Option<Regex>>> =
        LazyLock::new(|| DETECTORS.iter().map(|one| Regex::new(one.values.as_ref()?.pattern).ok()).collect());
    let words = words_of(name);
    let is_qualified = QUALIFIERS.iter().any(|word| words.ends_with(&format!(" {word} ")));
    let detections = DETECTORS.iter().zip(&*PATTERNS).filter_map(|(detector, pattern)| {
        let is_named = !is_qualified && detector.names.split('|').any(|run| words.contains(&format!(" {run} ")));
        let mut found = Detection { detector, is_named, matches: 0, has_checksum: false, is_confident: false };
        let Some((test, pattern)) = detector.values.as_ref().zip(pattern.as_ref()) else {
            return is_named.then_some(found);
        };
        let holds_one = |value: &&String| {
            pattern
                .find_iter(&value[..value.floor_char_boundary(LONGEST_VALUE)])
                .any(|part| (test.is_valid)(part.as_str()))
        };
        (found.matches, found.has_checksum) = (values.iter().filter(holds_one).count(), test.has_checksum);
        let are_most = found.matches > 0 && found.matches * 5 >= values.len() * 4;
        let is_distinctive = test.is_distinctive && is_text;
        found.is_confident =
            are_most && (is_named || is_distinctive || values.len() >= FEWEST_VALUES_FOR_WEAK_CHECKSUM);
        // Among many long ids, some pass a card's checksum by chance. Those that fail it give the ids away.
        let failures = || values.iter().filter(|value| pattern.is_match(value)).count() - found.matches;
        let is_in_some = is_distinctive && found.matches > 0 && failures() < found.matches;
        (found.is_confident || is_named || is_in_some).then_some(found)
    });
    detections.collect()
}

/// The words of a name in lower case, each with a space on either side. `customerEmail2` has three.
fn words_of(name: &str) -> String {
    let (mut words, mut previous) = (String::from(" "), ' ');
    for character in name.chars() {
        if (previous.is_lowercase() && character.is_uppercase()) || (character.is_numeric() && !words.ends_with("ipv"))
        {
            words.push(' ');
        }
        words.extend(if character.is_alphanumeric() { character } else { ' ' }.to_lowercase());
        previous = character;
    }
    words + " "
}

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|character| character.to_digit(10)).collect()
}

fn passes_luhn(text: &str) -> bool {
    luhn::valid(&text.replace([' ', '-'], ""))
}

fn is_ssn(text: &str) -> bool {
    !(text.starts_with("000")
        || text.starts_with("666")
        || text.starts_with('9')
        || text.contains("-00-")
        || text.ends_with("0000"))
}

fn is_itin(text: &str) -> bool {
    matches!(digits(text)[..], [9, _, _, tens, ones, ..] if matches!(tens * 10 + ones, 50..=65 | 70..=88 | 90..=92 | 94..=99))
}

/// The check digit of some digits whose weights count down to 2, modulo 11. It may be 10.
fn modulo_11_check(digits: &[u32]) -> u32 {
    let sum: u32 = digits.iter().rev().zip(2..).map(|(digit, weight)| digit * weight).sum();
    (11 - sum % 11) % 11
}

fn is_nhs_number(text: &str) -> bool {
    digits(text)
        .split_last()
        .is_some_and(|(check, rest)| modulo_11_check(rest) == *check && rest.iter().any(|digit| digit != check))
}

fn is_cpf(text: &str) -> bool {
    let all = digits(text);
    all.len() == 11
        && all.iter().any(|digit| *digit != all[0])
        && (9..11).all(|at| modulo_11_check(&all[..at]) % 10 == all[at])
}

/// The checksum is ISO 7064's MOD 11,10.
fn is_german_tax_id(text: &str) -> bool {
    digits(text).split_last().is_some_and(|(check, rest)| {
        let product = rest.iter().fold(10, |product, digit| ((digit + product + 9) % 10 + 1) * 2 % 11);
        (11 - product) % 10 == *check
    })
}

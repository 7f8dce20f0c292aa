//! Numbers as people read them.

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 kind`, or `1,234 kinds`.
pub fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `1 cell`, or `1,234 cells`.
pub fn cells(count: impl Into<u128>) -> String {
    counted(count, "cell")
}

/// Three significant digits and an SI prefix, ready for a unit to follow: `12.3 G`.
pub fn si(mut value: f64) -> String {
    let mut prefixes = ["k", "M", "G", "T", "P", "E"].into_iter();
    let mut prefix = "";
    while value >= 999.5
        && let Some(next) = prefixes.next()
    {
        (value, prefix) = (value / 1000.0, next);
    }
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {prefix}")
}

/// A number in plain words: `0.5`, `12`, `4,300`, `268 million` or `1.2e30`.
pub fn in_words(value: f64) -> String {
    if value >= 0.9995e21 {
        return format!("{value:.1e}");
    }
    let names = [
        (1e18, "quintillion"),
        (1e15, "quadrillion"),
        (1e12, "trillion"),
        (1e9, "billion"),
        (1e6, "million"),
    ];
    match names.into_iter().find(|(unit, _)| value >= 0.9995 * unit) {
        Some((unit, name)) => format!("{} {name}", in_words(value / unit)),
        None if value < 9.95 => format!("{}", (value * 10.0).round() / 10.0),
        None => grouped(value.round() as u64),
    }
}

/// A number of bytes, such as `2.86 GB`.
pub fn bytes(count: u64) -> String {
    format!("{}B", si(count as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(grouped(4_294_967_296u64), "4,294,967,296");
        assert_eq!(grouped(999u32), "999");
        assert_eq!([0u32, 1, 1000].map(cells), ["0 cells", "1 cell", "1,000 cells"]);
        assert_eq!(si(12.34e9), "12.3 G");
        assert_eq!(si(999.7e6), "1.00 G");
        let words = [0.24, 3.0, 4321.4, 268.4e6, 999.9e6, 2.5e12].map(in_words);
        assert_eq!(words, ["0.2", "3", "4,321", "268 million", "1 billion", "2.5 trillion"]);
        assert_eq!(bytes(512), "512 B");
    }
}

//! Decimal numbers, which JSON may spell with a fraction or an exponent even for an integer field.

/// A decimal number, split into its sign, its digits before and after the point, and its exponent.
pub(super) struct Decimal<'t> {
    sign: Option<u8>,
    whole: &'t [u8],
    fraction: Option<&'t [u8]>,
    exponent: i64,
}

impl<'t> Decimal<'t> {
    /// Parses `text` as leniently as Java parses a number in quotes, which allows `+1`, `007`, `.5`
    /// and `5.`.
    #[inline]
    pub(super) fn parse(mut text: &'t [u8]) -> Option<Self> {
        let (sign, whole) = (take_one(&mut text, b"+-"), take_digits(&mut text));
        let fraction = take_one(&mut text, b".").map(|_| take_digits(&mut text));
        let mut exponent = 0_i64;
        if take_one(&mut text, b"eE").is_some() {
            let direction = if take_one(&mut text, b"+-") == Some(b'-') { -1 } else { 1 };
            for digit in Some(take_digits(&mut text)).filter(|digits| !digits.is_empty())? {
                let digit = direction * i64::from(digit - b'0');
                exponent = exponent.saturating_mul(10).saturating_add(digit);
            }
        }
        let has_digits = !whole.is_empty() || fraction.is_some_and(|digits| !digits.is_empty());
        (text.is_empty() && has_digits).then_some(Self { sign, whole, fraction, exponent })
    }

    /// Whether JSON allows this spelling outside quotes.
    pub(super) fn is_json(&self) -> bool {
        self.sign != Some(b'+')
            && !matches!(self.whole, [] | [b'0', _, ..])
            && self.fraction.is_none_or(|digits| !digits.is_empty())
    }

    /// The number as an integer, or `None` if it has a fraction or overflows an `i128`.
    pub(super) fn to_integer(&self) -> Option<i128> {
        let digits = self.whole.iter().chain(self.fraction.unwrap_or_default());
        // The number of digits before the point, once the exponent has moved it.
        let mut places = self.exponent.saturating_add(self.whole.len() as i64);
        let mut value = 0_i128;
        for &digit in digits {
            if places > 0 {
                value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
                places -= 1;
            } else if digit != b'0' {
                return None;
            }
        }
        if value != 0 && places > 0 {
            value = value.checked_mul(10_i128.checked_pow(places.try_into().ok()?)?)?;
        }
        Some(if self.sign == Some(b'-') { -value } else { value })
    }
}

#[inline]
fn take_one(text: &mut &[u8], choices: &[u8]) -> Option<u8> {
    let (&first, rest) =
        text.split_first().filter(|(first, _)| choices.iter().any(|it| it == *first))?;
    *text = rest;
    Some(first)
}

#[inline]
fn take_digits<'t>(text: &mut &'t [u8]) -> &'t [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    *text = rest;
    digits
}

//! The names of files. Whatever a function is called, the name is one path component.

/// Leaves room for suffixes within the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 200;

/// `FUNCTION___%ENTRY---%EXIT.jscop`, then `.POSTFIX` unless that is empty.
pub fn file_name(function: &str, region: &str, postfix: &str) -> String {
    let dot = if postfix.is_empty() { "" } else { "." };
    format!("{}.jscop{dot}{postfix}", safe_stem(&format!("{function}___{region}")))
}

/// Escapes separators and control characters, and ends an overlong text with its hash.
pub fn safe_stem(text: &str) -> String {
    let escape = |letter: char| match letter {
        '/' | '\\' | '\0'..='\x1f' | '\x7f' => format!("%{:02X}", letter as u32),
        _ => letter.into(),
    };
    let stem: String = text.chars().map(escape).collect();
    if stem.len() <= LONGEST_STEM {
        return stem;
    }
    let suffix = format!("~{:016x}", fowler_noll_vo(text));
    let end = (0..=LONGEST_STEM - suffix.len()).rfind(|end| stem.is_char_boundary(*end)).unwrap_or(0);
    format!("{}{suffix}", &stem[..end])
}

/// The standard library's hash may change between releases, and file names must not.
fn fowler_noll_vo(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

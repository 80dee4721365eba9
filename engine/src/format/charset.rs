/// What the bytes past ASCII mean in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    /// Or Windows-1252, which adds to it.
    Latin1,
    CodePage850,
}

impl Charset {
    /// By majority, so that a damaged byte does not change how the other games are read. ASCII tells nothing.
    pub(super) fn of(text: &[u8]) -> Option<Self> {
        let (mut sequences, mut low, mut high) = (0, 0, 0);
        for chunk in text.utf8_chunks() {
            sequences += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
            let in_code_page = chunk.invalid().iter().filter(|&&byte| byte <= 0xa0).count();
            low += in_code_page;
            high += chunk.invalid().len() - in_code_page;
        }
        match () {
            () if sequences + low + high == 0 => None,
            () if sequences >= low + high => Some(Self::Utf8),
            () if high >= low => Some(Self::Latin1),
            () => Some(Self::CodePage850),
        }
    }
}

//! The wrapping that Python's Rich gives to text.

use unicode_width::UnicodeWidthStr;

/// Undoes the wrapping of one entry.
pub struct Unwrap {
    /// The width of the text column.
    width: usize,
    /// The width of the piece before, and whether it had no space to break at.
    previous: (usize, bool),
}

impl Unwrap {
    /// Starts from an entry's first row, and gives its text without the source location.
    pub fn start(text: &str) -> (Self, &str) {
        let located = text.trim_end().rsplit_once(' ').filter(|(_, last)| last.contains(".py:"));
        let text = located.map_or(text, |(text, _)| text);
        let mut unwrap = Self { width: text.width(), previous: (0, false) };
        unwrap.remember(text.trim_end());
        (unwrap, text.trim_end())
    }

    fn remember(&mut self, piece: &str) {
        self.previous = (piece.width(), !piece.trim_start().contains(' '));
    }

    /// What stood between the piece before and this one. Rich breaks a line only when the next word
    /// does not fit, and a word only when it fills a line by itself.
    pub fn separator(&mut self, piece: &str, begins_line: bool) -> &'static str {
        let (used, unbroken) = self.previous;
        self.remember(piece);
        let word = piece.split(' ').next().unwrap_or_default();
        let next =
            word.chars().next().and_then(unicode_width::UnicodeWidthChar::width).unwrap_or(1);
        if word.is_empty() || used == 0 {
            "\n"
        } else if unbroken && used + next > self.width {
            ""
        } else if begins_line || used + 1 + word.width() <= self.width {
            "\n"
        } else {
            " "
        }
    }
}

//! The patterns of SQL's `LIKE`, which listings take.

/// A pattern in which `%` is any text, `_` is any character, and `\` escapes either. Case is ignored.
pub struct LikePattern(Vec<Piece>);

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    AnyText,
    AnyCharacter,
    Literal(char),
}

impl LikePattern {
    /// An absent pattern matches everything. Drivers also write `*` for `%`.
    pub fn new(text: Option<&str>) -> Self {
        let text = text.unwrap_or("%").to_lowercase();
        let (mut characters, mut pieces) = (text.chars(), Vec::new());
        while let Some(character) = characters.next() {
            pieces.push(match character {
                '%' | '*' => Piece::AnyText,
                '_' => Piece::AnyCharacter,
                '\\' => Piece::Literal(characters.next().unwrap_or(character)),
                other => Piece::Literal(other),
            });
        }
        pieces.dedup_by(|later, earlier| *later == Piece::AnyText && *earlier == Piece::AnyText);
        Self(pieces)
    }

    pub fn matches(&self, name: &str) -> bool {
        let name = Vec::from_iter(name.to_lowercase().chars());
        // For each length, whether the pieces so far match that many of the name's characters.
        let mut matched = Vec::from_iter((0..=name.len()).map(|length| length == 0));
        for piece in &self.0 {
            if *piece == Piece::AnyText {
                (1..matched.len()).for_each(|length| matched[length] |= matched[length - 1]);
                continue;
            }
            for (at, character) in name.iter().enumerate().rev() {
                matched[at + 1] = matched[at] && [Piece::AnyCharacter, Piece::Literal(*character)].contains(piece);
            }
            matched[0] = false;
            if !matched.contains(&true) {
                return false;
            }
        }
        matched[name.len()]
    }

    /// A pattern for `SHOW` that matches all that this one does, and maybe more.
    pub fn widened_for_show(&self) -> Option<String> {
        let widened = |piece: &Piece| match piece {
            Piece::Literal(character) if *character != '|' && !character.is_whitespace() => *character,
            _ => '*',
        };
        Some(self.0.iter().map(widened).collect())
    }
}

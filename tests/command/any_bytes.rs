//! What must hold for any input at all. The fuzzer in `fuzz/` calls it too.

use teralife::{EngineKind, Format, Options, Pattern, Size, Universe};

/// No bytes may cause a panic or a hang, and whatever loads comes back the same through RLE.
/// Returns the population of what was loaded.
pub fn check(bytes: &[u8]) -> Option<u64> {
    let pattern = Pattern::from_bytes(bytes).ok()?;
    let (size, options) =
        (Size::new(45, 37).unwrap(), Options::new().engine(EngineKind::Reference));
    let mut universe = Universe::new(size, pattern.rule().unwrap_or_default(), &options).unwrap();
    let fits = pattern.bounds().is_none_or(|bounds| bounds.width <= 45 && bounds.height <= 37);
    assert_eq!(universe.load(&pattern).is_ok(), fits);
    let mut rle = Vec::new();
    universe.write(Format::Rle, &mut rle).unwrap();
    let mut again = Universe::from_pattern(&Pattern::from_bytes(rle).unwrap(), &options).unwrap();
    assert_eq!(again.region(size.rect()).unwrap(), universe.region(size.rect()).unwrap());
    fits.then(|| universe.population().unwrap())
}

#[test]
fn every_start_of_a_file_is_read_or_refused() {
    let files: [(&[u8], Option<u64>); 4] = [
        (b"x \r=-\x0B\rx\r3\r\r", None),
        (b"#CXRLE Pos=1,2 Gen=3\nx=3,y=3,rule=12/2-a/40:T9,9\npA2B$.C!", Some(4)),
        (b"[M2]\n#R 345/2/4\n1 1 2 0 3\n2 1 0 0 1\n", Some(6)),
        (b"#Life 1.05\n#R /0\n#P -1 -1\n.*\n***\n", Some(4)),
    ];
    for (file, population) in files {
        assert_eq!(check(file), population, "{}", file.escape_ascii());
        for length in 0..file.len() {
            check(&file[..length]);
        }
    }
}

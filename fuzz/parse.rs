//! No bytes may cause a panic, and whatever loads must come back the same through RLE.

#![no_main]

use teralife::{EngineKind, Format, Options, Pattern, Size, Universe};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(pattern) = Pattern::from_bytes(bytes) else { return };
    let (size, options) = (Size::new(45, 37).unwrap(), Options::new().engine(EngineKind::Reference));
    let mut universe = Universe::new(size, pattern.rule().unwrap_or_default(), &options).unwrap();
    let fits = pattern.bounds().is_none_or(|bounds| bounds.width <= 45 && bounds.height <= 37);
    assert_eq!(universe.load(&pattern).is_ok(), fits);
    let mut rle = Vec::new();
    universe.write(Format::Rle, &mut rle).unwrap();
    let mut again = Universe::from_pattern(&Pattern::from_bytes(rle).unwrap(), &options).unwrap();
    assert_eq!(again.region(size.rect()).unwrap(), universe.region(size.rect()).unwrap());
});

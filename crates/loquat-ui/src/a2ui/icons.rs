//! The icons of the basic catalog, as lines on a 16-unit grid.

/// A name and its path on each line.
const SHAPES: &str = "\
accountCircle M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13M8 8.5a2 2 0 1 0 0-4 2 2 0 0 0 0 4M3.8 13c1.5-3 6.9-3 8.4 0
add M8 3v10M3 8h10
arrowBack M13 8H3m4.5-4.5L3 8l4.5 4.5
arrowForward M3 8h10M8.5 3.5 13 8l-4.5 4.5
attachFile M11.5 5v6a3.5 3.5 0 0 1-7 0V4a2.3 2.3 0 0 1 4.6 0v6.5a1.1 1.1 0 0 1-2.2 0V5
calendarToday M2.5 3.5h11v10h-11zm0 3h11M5.5 2v2.5M10.5 2v2.5
call M3 2h2.5l1.2 3.2-1.6 1.3a8 8 0 0 0 4.4 4.4l1.3-1.6L14 10.5V13l-1 1C7 14 2 9 2 3z
camera M2 5h2.5l1-2h5l1 2H14v8H2zm6 6a2.2 2.2 0 1 0 0-4.4A2.2 2.2 0 0 0 8 11
check m3 8.5 3.5 3.5L13 4.5
close m4 4 8 8m0-8-8 8
delete M2.5 4h11M6 4V2h4v2M4 4l.6 10h6.8L12 4M6.7 7v4m2.6-4v4
download M8 2v8.5M4.5 7 8 10.5 11.5 7M3 13.5h10
edit m11 2.5 2.5 2.5-8 8-3 .5.5-3z
event M2.5 3.5h11v10h-11zm0 3h11M5.5 2v2.5M10.5 2v2.5M9 9.5h2v2H9z
error M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13M8 5v3.5M8 11h0
fastForward m2 4 6 4-6 4zm6.5 0 6 4-6 4z
favorite M8 13.5C4.5 11 2 8.8 2 6a3.1 3.1 0 0 1 6-1.1A3.1 3.1 0 0 1 14 6c0 2.8-2.5 5-6 7.5
favoriteOff M8 13.5C4.5 11 2 8.8 2 6a3.1 3.1 0 0 1 6-1.1A3.1 3.1 0 0 1 14 6c0 2.8-2.5 5-6 7.5M2 2l12 12
folder M2 3h4.5L8 5h6v8H2z
help M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13M6.2 6.3a1.8 1.8 0 1 1 2.6 1.6C8.2 8.2 8 8.5 8 9M8 11.3h0
home M2.5 7 8 2l5.5 5v7H10V9.5H6V14H2.5z
info M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13M8 7.5V11M8 5h0
locationOn M8 14.5C5 11.5 3.3 9 3.3 6.4a4.7 4.7 0 0 1 9.4 0c0 2.6-1.7 5.1-4.7 8.1M8 8a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3
lock M3.5 7h9v7h-9zm2 0V4.5a2.5 2.5 0 0 1 5 0V7
lockOpen M3.5 7h9v7h-9zm2 0V4.5a2.5 2.5 0 0 1 4.9-.7
mail M2 3.5h12v9H2zM2 4l6 4.5L14 4
menu M2.5 4h11M2.5 8h11M2.5 12h11
moreVert M8 3v.6m0 4.1v.6m0 4.1v.6
moreHoriz M3 8h.6m4.1 0h.6m4.1 0h.6
notificationsOff M3 11.5c1-1 1-2.5 1-5a4 4 0 0 1 8 0c0 2.5 0 4 1 5zM6.8 14h2.4M2 2l12 12
notifications M3 11.5c1-1 1-2.5 1-5a4 4 0 0 1 8 0c0 2.5 0 4 1 5zM6.8 14h2.4
pause M4 3h2.5v10H4zm5.5 0H12v10H9.5z
payment M1.5 3.5h13v9h-13zm0 3h13M4 10h2.5
person M8 7.5A2.7 2.7 0 1 0 8 2a2.7 2.7 0 0 0 0 5.5M2.5 14c.5-5.3 10.5-5.3 11 0z
phone M3 2h2.5l1.2 3.2-1.6 1.3a8 8 0 0 0 4.4 4.4l1.3-1.6L14 10.5V13l-1 1C7 14 2 9 2 3z
photo M2 3h12v10H2zm0 8 3.5-3 3 2.5 2-1.5 3.5 3M10.5 6h0
play m4.5 2.5 9 5.5-9 5.5z
print M4.5 6V2h7v4m-7 5.5H2V6h12v5.5h-2.5m-7-2h7V14h-7z
refresh M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5m0-3v3h-3
rewind m14 4-6 4 6 4zM7.5 4l-6 4 6 4z
search M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9m3.3-1.2L14 14
send M2 2.5 14.5 8 2 13.5 4 8zM4 8h4.5
settings M2 4.5h7m3 0h2M2 11.5h2m3 0h7M9 3h3v3H9zm-5 7h3v3H4z
share M8 10V2M5 4.5 8 2l3 2.5M5 7H3v7h10V7h-2
shoppingCart M1.5 2.5h2l1.7 8h7.3L14 4.5H4M6 13.5h.3m5.2 0h.3
skipNext m3 3.5 7 4.5-7 4.5zm10 0v9
skipPrevious M13 3.5 6 8l7 4.5zm-10 0v9
star m8 1.8 1.9 4 4.4.6-3.2 3 .8 4.4L8 11.7l-3.9 2.1.8-4.4-3.2-3 4.4-.6z
starHalf m8 1.8 1.9 4 4.4.6-3.2 3 .8 4.4L8 11.7l-3.9 2.1.8-4.4-3.2-3 4.4-.6zM8 2v9.5M6.7 6v6M5.4 6.5v6
starOff m8 1.8 1.9 4 4.4.6-3.2 3 .8 4.4L8 11.7l-3.9 2.1.8-4.4-3.2-3 4.4-.6zM2 2l12 12
stop M3.5 3.5h9v9h-9z
upload M8 10.5V2M4.5 5.5 8 2l3.5 3.5M3 13.5h10
visibility M1.5 8C4.5 2 11.5 2 14.5 8c-3 6-10 6-13 0M8 10a2 2 0 1 0 0-4 2 2 0 0 0 0 4
visibilityOff M1.5 8C4.5 2 11.5 2 14.5 8c-3 6-10 6-13 0M8 10a2 2 0 1 0 0-4 2 2 0 0 0 0 4M2 2l12 12
volumeDown M2 6h2.5L8 3v10l-3.5-3H2zM10.5 6a3 3 0 0 1 0 4
volumeMute M2 6h2.5L8 3v10l-3.5-3H2z
volumeOff M2 6h2.5L8 3v10l-3.5-3H2zM11 6.2l3.5 3.6m0-3.6L11 9.8
volumeUp M2 6h2.5L8 3v10l-3.5-3H2zM10.5 6a3 3 0 0 1 0 4m2-6a6 6 0 0 1 0 8
warning M8 2l6.5 11.5h-13zm0 4.5V9m0 2.3h0";

/// A name that is not in the catalog, as bound data may hold, gets a plain ring.
pub fn shape(name: &str) -> &'static str {
    let known = SHAPES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    known.unwrap_or("M8 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8")
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_icon_of_the_catalog_is_drawn() {
        for name in loquat_a2ui::ICON_NAMES.split('|') {
            assert_ne!(super::shape(name), super::shape(""), "{name}");
        }
    }
}

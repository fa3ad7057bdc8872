# The commonest words that are neither things nor verbs. docs/lexicon.md explains each section.

attributes:
  color: [white, black, red, blue, green, yellow, brown, orange, pink, purple, gray, grey, silver, gold, tan, beige,
    maroon, teal, cream, navy, turquoise, blond, blonde, brunette, dark, light, bright, colorful]
  material: [wood, wooden, metal, plastic, glass, leather, brick, concrete, stone, ceramic, steel, stainless steel,
    granite, marble, tile, wicker, porcelain, cotton, denim, paper, cardboard, fabric, iron, wool]
  pattern: [plaid, striped, stripes, checkered, floral, solid, polka dot, polka dots, spotted, camouflage]
  shape: [round, square, circle, rectangle, rectangular, oval, triangle, octagon, diamond, heart, curly, straight]
  size: [big, small, large, little, tall, short, long, tiny, huge, fat, thin]
  age: [old, young, baby, adult, new, elderly, modern, antique, vintage]
  gender: [male, female]
  state: [open, opened, closed, shut, "on", "off", up, down, lit, turned on, turned off, awake, asleep, bald, barefoot,
    happy, sad, unhappy, angry, wet, dry, ripe, peeled, cooked, raw, cut, sliced, broken, tilted, shorn, tied,
    rusty, shirtless, clean, dirty, empty, full, electric, transparent, opaque, furry, fluffy]

# How a question names each type of attribute.
attribute_types:
  color: [color, colors, colour, colours, colored]
  material: [material, materials, made of, made from, made out of]
  pattern: [pattern, patterns, print]
  shape: [shape, shapes]
  gender: [gender, genders, sex]

relations:
  # Still true when another object takes the place.
  beside: [next to, beside, near, by, close to, to the left of, to the right of, left of, right of, on the left of,
    on the right of, behind, in front of, above, below, between, surrounded by]
  upon: ["on", on top of, atop, in, inside, inside of]
  other: [under, underneath, beneath, over, around, against, at, with, from, to, into, through, across, along,
    for, about, like, "off", up, down, out, out of, off of, onto, upon, toward, towards, among, amongst, amid, within,
    past, beyond, alongside, outside, outside of, away from, across from, in between, before, after, during, per, via,
    throughout, thru, since, until, according to, based on, next, in back of, in the middle of, in the center of]

positions: [on the left, on the right, to the left, to the right, on the far left, on the far right,
  to the far left, to the far right, in the middle, in the center, in the foreground, in the background,
  in the front, in front, in the back, in the corner, in corner, in the distance, at the top, at the bottom,
  at the camera, to the camera, toward the camera, towards the camera, from the camera, near the camera]

comparisons: [same, different, farthest, furthest, farthest back, closest, nearest, closer, tallest, taller,
  biggest, bigger, largest, larger, smallest, smaller, highest, higher, lowest, than, all, both, most, other,
  each, every, each other, only, first, second, last, left, right, front, middle, back, top, bottom, whole, much, lots of, a lot of]

# Words that make a question about the place or the whole picture.
setting: [room, rooms, kitchen, bathroom, bedroom, living room, restroom, office, restaurant, shop, store, business,
  hotel, home, zoo, farm, park, skate park, beach, city, town, country, airport, station, stadium, museum, market,
  school, forest, desert, wild, place, location, area, setting, environment, habitat, indoors, outdoors, indoor,
  outdoor, weather, season, day, night, daytime, nighttime, morning, evening, afternoon, time of day, sunny, cloudy,
  overcast, raining, rain, snowing, windy, cold, warm, hot, winter, summer, spring, fall, sun, shade, shadow,
  reflection, sport, game, event, activity, occasion, party, holiday, meal, breakfast, lunch, dinner,
  photographer, real, professional]

# The light, the weather and the film, which no object makes.
ambience: [sunny, cloudy, overcast, sun, day, night, daytime, nighttime, day time, night time, daylight, time of day,
  indoor, indoors, outdoor, outdoors, weather, in color, in colour]

# Words whose answer the coming or going of any object could change.
anything: [anything, something, everything, nothing, stuff, empty, bare, clean, tidy, neat, orderly, uncluttered,
  deserted, vacant, unoccupied, unfurnished, undecorated, normal, abnormal, unusual, odd, strange, weird, appropriate,
  inappropriate, missing, miss, lack, clutter, litter, junk, debris, belongings, possession, obstacle, hazard, real]

# Words for which any object may be the evidence, though one more changes nothing.
plenty: [full, filled, half full, safe, unsafe, dangerous, hazardous, risky, sanitary, unsanitary, hygienic,
  vegetarian, vegan, complete, incomplete, festive, safely, neatly, spacious, cramped, crowded, busy, congested,
  packed, populated, cluttered, messy, untidy, organized, organised, disorganized, sloppy, sparse, furnished,
  decorated, stocked, littered, everywhere, crowd, arrange, organize, organise, decorate, furnish, scatter, occupy,
  populate, remove, happen, occur, take place, abandon, mess, decor, theme, supply, goods, content, kit, subject,
  shop, store, business, mall, establishment, museum, sale, shopping, factory, warehouse, workshop, place, location,
  area, setting, environment, surroundings, scene, facility, venue, site, property, zone, activity, event, occasion,
  hobby, action, work, entertainment, dirty]

# These two lists hold of the words below only when they are said of a place: a full table, but not a full cup.
of_places: [real, empty, full, filled, half full, bare, clean, dirty, messy, neat, decorated, decorate, stocked]

# Which way up a thing is. The horizon tells that, and another scene has another horizon.
orientations: [upside down, upright, inverted, overturned, fallen, sideways, tilt, tilted, lean, slanted, sloped, sloping,
  crooked, vertical, horizontal, diagonal]

# Places that say where to look, and make no claim of their own.
whereabouts: [outside, inside]

# Words that make a question about writing.
text: [brand, logo, say, says, written, writing, write, wrote, printed, word, words, letter, letters, number, numbers, text,
  name, names, named, spelled, time, company, airline, sponsor, advertised, advertisement, language, route, team,
  website, title, year, date, read]

# Words whose answer a mirror may spoil, beside those about writing: dials, traffic, rules and the compass.
handed: [clock, clocks, o'clock, hour, minute, minutes, clockwise, counterclockwise, anticlockwise, dial, gauge, sign,
  signs, label, license plate, plate number, map, keyboard layout, road, street, lane, lanes, highway, freeway, rd, ave,
  avenue, exit, traffic, drive, drives, driving, driver, drivers, steering, passenger, turn, turns, allowed, legal,
  legally, permitted, should, must, country, east, west, port, starboard, wedding, married, correct, wrong, backwards,
  reversed, mirrored, flipped]

# Words on which two careful people often differ: moods, gazes, ages, sexes, places, and in-between colours.
judgements: [happy, sad, unhappy, angry, looking, watching, old, young, elderly, new, modern, antique, vintage, male,
  female, gender, where, country, time of day]

# Plain to ask, yet a hurried answer is often wrong: the sky, damage, and a place that has to be guessed
# or that shades into another.
fallible: [sunny, cloudy, overcast, clear, sun, weather, sunrise, sunset, real, broken, damaged, burnt, farm, zoo,
  wild, city, town, hotel, restaurant, store, shop, park, professional, desert, forest, jungle, bedroom, living room,
  dining room, office]

# The frame often cuts these off, and people then guess.
low_on_the_body: [leg, foot, knee, ankle, toe, paw, hoof, shoe, sock, pants, shorts, skirt]

between_colours: [brown, orange, pink, purple, gray, grey, silver, gold, tan, beige, maroon, teal, cream, turquoise,
  blond, blonde, brunette]

# Phrases that add nothing.
fillers: [here, shown, pictured, depicted, featured, displayed, present, seen, visible, in view, can be seen,
  is shown, are shown, is pictured, are pictured, is depicted, are depicted, is seen, are seen, is visible,
  are visible, is present, are present, can you see, do you see, can we see, currently, being, total, in total,
  in all, in sight, right now]

# A picture may be named only as the place where something is.
# "imange" is how POPE spells it in some of its questions.
pictures: [imange, picture, photo, image, photograph, scene, shot, pic, frame]

sort_of: [kind of, kinds of, type of, types of, type, sort of, mode of, modes of, form of, means of, piece of,
  breed of, species of, breed, species]

# Adjectives and adverbs, as they are typed. docs/lexicon.md explains each section.

# What may be said of one thing, by type.
attributes:
  color: [golden, bronze, copper, brass, khaki, burgundy, crimson, scarlet, magenta, fuchsia, violet, lavender, lilac,
    mauve, indigo, cyan, aqua, aquamarine, azure, ivory, taupe, amber, auburn, charcoal, coral, off white, brownish,
    reddish, greenish, grayish, greyish, yellowish, bluish, blueish, pinkish, purplish, whitish, blackish, orangish,
    silvery, multicolored, multicoloured, multicolor, colourful, neon, pastel, pale, vivid, vibrant]
  material: [cloth, metallic, stainless, aluminum, aluminium, chrome, tin, rubber, vinyl, nylon, polyester, silk,
    satin, velvet, linen, lace, suede, fleece, flannel, woolen, woollen, canvas, mesh, foam, styrofoam, clay,
    terracotta, cement, asphalt, stucco, plaster, hardwood, plywood, bamboo, straw, laminate, linoleum, crystal,
    wrought iron, cast iron, tiled, carpeted, upholstered, knitted, woven, crocheted, liquid, synthetic]
  pattern: [plain, patterned, checked, chequered, dotted, speckled, mottled, dappled, flowered, flowery, paisley,
    argyle, tartan, gingham, pinstriped, stripy, zigzag, geometric, mosaic, marbled, quilted, embroidered, camo,
    camouflaged, tie dyed, two tone]
  shape: [circular, triangular, octagonal, hexagonal, oblong, cylindrical, spherical, conical, cubic, rounded, curved,
    curvy, arched, domed, pointed, pointy, spiky, spiral, wavy, flat, crooked, jagged, angular, tapered, shaped,
    symmetrical, asymmetrical, vertical, horizontal, diagonal, slanted, sloped, sloping, hollow]
  # Vague degrees of size, weight and amount.
  size: [big, small, large, little, tall, short, long, tiny, huge, fat, thin, giant, gigantic, enormous, massive,
    oversized, mini, miniature, medium, sized, wide, narrow, broad, thick, deep, shallow, high, low, heavy,
    lightweight, bulky, compact, skinny, slim, slender, chubby, plump, overweight, obese, muscular, petite, steep,
    many, few, several, numerous, plenty, ample]
  age: [aged, ancient, teenage, teenaged, senior, mature, immature, juvenile, youthful, newborn, grown, grown up,
    middle aged, contemporary, classic, retro, outdated, dated, old fashioned, historic, historical, medieval,
    victorian, futuristic, recent, brand new, underage]
  gender: [masculine, feminine, girly, unisex]
  # Seen on the thing itself.
  state: [diesel, blank, toned, bunched, cloudless, cheesy, layered, tiered, skinned, eyed, legged, coated, crushed, scuffed,
    tanned, walled, gated, plated, flowering, scruffy, overripe, unfinished, untouched, powdery, backwards,
    folded, unfolded, rolled, crumpled, wrinkled, creased, dirty, clean, muddy, dusty, stained, greasy, grimy,
    filthy, spotless, empty, full, filled, half full, shiny, glossy, matte, reflective, polished, dull, clear,
    translucent, see through, tinted, bent, upright, upside down, sideways, inverted, overturned, fallen, stacked,
    piled, raised, lowered, elevated, extended, outstretched, crossed, curled, tucked, untucked, buttoned, unbuttoned,
    zipped, unzipped, untied, fastened, locked, unlocked, ajar, sealed, unopened, wrapped, unwrapped, packaged,
    bottled, canned, boxed, potted, framed, covered, uncovered, exposed, lidded, plugged, unplugged, unlit,
    illuminated, glowing, burning, burnt, burned, charred, melted, frozen, grilled, fried, baked, roasted, toasted,
    boiled, steamed, scrambled, mashed, chopped, diced, shredded, grated, glazed, frosted, iced, powdered, sprinkled,
    topped, stuffed, whipped, uncooked, unripe, unpeeled, uncut, whole, intact, bitten, eaten, uneaten, half eaten,
    rotten, moldy, wilted, dried, withered, blooming, leafy, leafless, cracked, chipped, torn, ripped, scratched,
    dented, damaged, shattered, wrecked, rusted, faded, weathered, worn out, painted, unpainted, dyed, carved,
    engraved, inflated, deflated, inflatable, hairy, hairless, haired, bearded, balding, shaved, shaven, unshaven,
    clean shaven, braided, tattooed, pierced, freckled, fuzzy, woolly, wooly, shaggy, sheared, horned, winged, tagged,
    collared, saddled, harnessed, leashed, chained, strapped, tethered, barbed, naked, nude, topless, barefooted,
    bare, sleeveless, sleeved, long sleeved, short sleeved, hooded, masked, gloved, uniformed, trimmed, mowed, mown,
    paved, unpaved, soaked, damp, sweaty, bloody, soapy, foamy, frothy, smooth, rough, bumpy, textured, soft, hard,
    sharp, blunt, tight, loose, baggy, tangled, twisted, unmade, padded, cushioned, wheeled, motorized, wireless,
    cordless, corded, wired, digital, analog, analogue, electrical, mechanical, manual, automatic, portable, mobile,
    cellular, double, triple, dual, single, multi, facial, hind, dead, alive, pregnant, injured, lined, sided, level,
    feline, canine, horse drawn, recessed, built in]
  # Opinions, moods, uses and whatever else the photo does not settle.
  manner: [good, bad, nice, great, fine, poor, perfect, excellent, awesome, amazing, wonderful, terrible, awful,
    lovely, cute, adorable, pretty, beautiful, handsome, gorgeous, attractive, sexy, ugly, gross, disgusting, elegant,
    stylish, fashionable, trendy, fancy, ornate, decorative, artistic, abstract, simple, complex, elaborate, basic,
    cool, fun, funny, silly, crazy, ironic, interesting, boring, exciting, impressive, scary, creepy, scenic,
    picturesque, romantic, pleasant, unpleasant, peaceful, serene, cozy, cosy, inviting, welcoming, comfortable,
    uncomfortable, comfy, safe, unsafe, dangerous, hazardous, risky, harmful, harmless, protective, secure, sturdy,
    stable, unstable, fragile, delicate, durable, strong, weak, powerful, healthy, unhealthy, sick, ill, nutritious,
    fattening, sanitary, unsanitary, hygienic, edible, inedible, poisonous, delicious, tasty, yummy, appetizing,
    sweet, sour, salty, spicy, bitter, savory, juicy, crispy, crunchy, creamy, fresh, stale, overcooked, undercooked,
    homemade, handmade, gourmet, organic, processed, vegetarian, vegan, kosher, alcoholic, expensive, inexpensive,
    cheap, costly, affordable, valuable, luxurious, upscale, rich, wealthy, homeless, famous, popular, important,
    special, unique, rare, common, uncommon, normal, abnormal, ordinary, regular, typical, usual, standard, average,
    unusual, odd, strange, weird, random, traditional, formal, informal, casual, appropriate, inappropriate, proper,
    suitable, acceptable, correct, incorrect, wrong, accurate, "true", "false", legal, illegal, easy, difficult,
    challenging, possible, impossible, necessary, useful, useless, usable, functional, operational, practical,
    efficient, convenient, available, accessible, able, unable, capable, ready, finished, complete, incomplete, done,
    fake, artificial, natural, realistic, authentic, genuine, original, actual, permanent, temporary, disposable,
    reusable, recyclable, waterproof, personal, official, amateur, experienced, skilled, talented, athletic, active,
    competitive, lazy, smart, intelligent, stupid, friendly, unfriendly, aggressive, gentle, polite, rude, playful,
    shy, curious, brave, proud, serious, calm, relaxed, tense, nervous, anxious, worried, concerned, afraid, scared,
    frightened, fearful, surprised, shocked, confused, excited, bored, interested, amused, pleased, glad, cheerful,
    joyful, merry, content, satisfied, upset, mad, annoyed, grumpy, frustrated, disappointed, depressed, lonely,
    tired, sleepy, exhausted, hungry, thirsty, drunk, alert, aware, attentive, focused, distracted, careful, careless,
    blind, handicapped, disabled, married, related, lost, stuck, trapped, free, domestic, domesticated, stray, feral,
    endangered, extinct, native, exotic, favorite, favourite, religious, political, patriotic, festive, social,
    military, medical, musical, educational, recreational, royal, fair, obvious, loud, noisy, quiet, silent, fast,
    slow, quick, rapid, speedy, stationary, motionless, late, early, due, chilly, freezing, deciduous, evergreen,
    carnivorous, herbivorous, nocturnal, physical, spare, properly, correctly, safely, appropriately, legally,
    illegally, easily, casually, formally, professionally, neatly, nicely, happily, carefully, quickly, slowly, badly,
    poorly, comfortably, freely, actively, naturally, traditionally, heavily]
  # Where a thing or person comes from.
  origin: [american, asian, african, european, australian, canadian, mexican, british, english, irish, scottish,
    french, german, italian, spanish, greek, dutch, swiss, swedish, russian, turkish, chinese, japanese, korean, thai,
    vietnamese, indian, arab, arabic, arabian, egyptian, brazilian, hawaiian, roman, latin, hispanic, latino,
    caucasian, oriental, western, eastern, middle eastern, mediterranean, caribbean, pacific, atlantic, foreign,
    ethnic, local, national, international, imported, christian, catholic, jewish, muslim, buddhist, hindu]

# Colours that two people often name differently.
between_colours: [golden, bronze, copper, brass, khaki, burgundy, crimson, scarlet, magenta, fuchsia, violet,
  lavender, lilac, mauve, indigo, cyan, aqua, aquamarine, azure, ivory, taupe, amber, auburn, charcoal, coral,
  off white, brownish, reddish, greenish, grayish, greyish, yellowish, bluish, blueish, pinkish, purplish, whitish,
  blackish, orangish, silvery]

# Words that compare or rank things.
comparisons: [further, farther, nearer, nearby, near by, far, close, distant, adjacent, opposite, apart, closely,
  longer, longest, shorter, shortest, lower, upper, wider, widest, narrower, thicker, thickest, thinner, thinnest,
  fatter, deeper, deepest, heavier, heaviest, lighter, lightest, darker, darkest, brighter, brightest, older, oldest,
  younger, youngest, newer, newest, faster, fastest, slower, slowest, better, best, worse, worst, cleaner, dirtier,
  healthier, healthiest, happier, stronger, warmer, colder, more, less, fewer, fewest, least, third, fourth, fifth,
  sixth, leftmost, rightmost, topmost, uppermost, bottommost, foremost, frontmost, central, inner, outer, rear,
  similar, identical, alike, matching, equal, equally, evenly, unequal, uneven, differently, parallel, perpendicular,
  main, mainly, primary, major, dominant, predominant, prominent, various, assorted, mixed, multiple, separate,
  individual, another, extra, additional, entire]

# About the place, the light, the weather or the photograph itself.
setting: [urban, rural, suburban, downtown, residential, commercial, industrial, agricultural, metropolitan, public,
  private, secluded, rustic, tropical, arctic, polar, coastal, alpine, arid, barren, lush, overgrown, grassy, sandy,
  rocky, hilly, mountainous, wooded, forested, swampy, icy, snowy, rainy, foggy, misty, hazy, smoky, stormy, breezy,
  humid, gloomy, dreary, wintry, sunlit, moonlit, shady, shaded, shadowy, dim, dimly, brightly, backlit, fluorescent,
  airy, spacious, cramped, choppy, murky, flooded, slippery, underwater, underground, upstairs, downstairs, uphill,
  downhill, overhead, airborne, midair, aloft, offshore, ashore, interior, exterior, enclosed, fenced, caged, captive,
  manicured, landscaped, summertime, wintertime, springtime, seasonal, architectural, blurry, blurred, grainy,
  pixelated, overexposed, underexposed, in focus, out of focus, monochrome, grayscale, greyscale, sepia, aerial,
  panoramic, close up, closeup, zoomed, cropped, edited, altered, photoshopped, filtered, digitally, staged, posed,
  candid, animated, crowded, busy, congested, packed, populated, cluttered, uncluttered, messy, tidy, untidy, neat,
  orderly, organized, organised, disorganized, sloppy, sparse, deserted, abandoned, isolated, vacant, occupied,
  unoccupied, furnished, unfurnished, decorated, undecorated, stocked, littered, unattended, unsupervised, missing,
  alone, lone, solo, solitary, accompanied]

# Small words that add no thing. The guesses among them are under `judgements` too.
minor: [kinda, lol, etc, honestly, such, once, perfectly, super, overly, indeed, halfway, mid, non, yup, yea,
  vertically, horizontally, very, really, just, still, also, currently, mostly, exactly, actually, together, away, now, ever, yet, too,
  quite, well, okay, ok, please, sorry, already, even, almost, nearly, rather, fairly, somewhat, slightly, partly,
  partially, partial, fully, completely, totally, entirely, largely, primarily, predominantly, extremely, highly,
  barely, hardly, directly, immediately, clearly, visibly, plainly, obviously, definitely, certainly, surely,
  absolutely, truly, simply, merely, basically, essentially, especially, particularly, specifically, precisely,
  approximately, approximate, roughly, overall, altogether, anyway, anyways, instead, otherwise, though, however,
  then, again, anymore, presently, current, particular, specific, exact, certain, sure, unsure, unclear, unknown,
  general, noticeable, apparent, evident, discernible, identifiable, recognizable, viewable, anywhere, somewhere,
  nowhere, everywhere, else, forward, forwards, backward, ahead, upward, upwards, downward, downwards, yeah, yep,
  nope, oh, hmm, hi, hello, thanks, probably, likely, unlikely, maybe, perhaps, possibly, presumably, apparently,
  seemingly, supposedly, usually, normally, typically, generally, commonly, often, sometimes, always, never, rarely,
  regularly, frequently, recently, lately, newly, freshly, soon, later, earlier, ago, previously, originally,
  eventually, enough, relatively]

# Things that may be the evidence for a word, although the question does not name them.
implies:
  alone: [person, animal]
  lone: [person, animal]
  solo: [person, animal]
  solitary: [person, animal]
  lonely: [person, animal]
  accompanied: [person, animal]
  unattended: [person, animal]
  unsupervised: [person, animal]
  isolated: [person, animal]
  occupied: [person, animal]
  abandoned: [person, animal]
  agricultural: [animal, vehicle, street furniture]
  airborne: [aircraft, kite, bird, equipment]
  alcoholic: [drink, cup, wine glass, bottle]
  aloft: [aircraft, kite, bird, equipment]
  american: [flag]
  athletic: [equipment, person]
  breezy: [kite, flag, umbrella]
  brightly: [lamp, candle, street light]
  caged: [animal, person]
  captive: [animal, person]
  casual: [tie, wine glass]
  casually: [tie, wine glass]
  coastal: [boat, surfboard]
  commercial: [vehicle, person, street furniture]
  competitive: [equipment, person]
  dim: [lamp, candle, street light]
  dimly: [lamp, candle, street light]
  domesticated: [animal, person]
  downhill: [skis, snowboard]
  downtown: [vehicle, person, street furniture]
  drunk: [drink, cup, wine glass, bottle]
  enclosed: [animal, person]
  fenced: [animal, person]
  feral: [animal, person]
  festive: [cake, candle, balloon, decoration]
  fluorescent: [lamp, candle, street light]
  formal: [tie, wine glass]
  formally: [tie, wine glass]
  healthy: [food, drink]
  hungry: [food, drink]
  icy: [skis, snowboard]
  illegal: [street furniture]
  illegally: [street furniture]
  illuminated: [lamp, candle, street light]
  industrial: [vehicle, person, street furniture]
  informal: [tie, wine glass]
  legal: [street furniture]
  legally: [street furniture]
  metropolitan: [vehicle, person, street furniture]
  midair: [aircraft, kite, bird, equipment]
  musical: [instrument]
  nutritious: [food, drink]
  offshore: [boat, surfboard]
  patriotic: [flag]
  private: [person, vehicle, sign]
  public: [vehicle, person, street furniture]
  rainy: [umbrella]
  residential: [vehicle, person, street furniture]
  rural: [animal, vehicle, street furniture]
  shaded: [umbrella]
  shady: [umbrella]
  snowy: [skis, snowboard]
  soaked: [umbrella]
  stormy: [umbrella]
  stray: [animal, person]
  suburban: [vehicle, person, street furniture]
  sunny: [umbrella]
  thirsty: [drink, cup, wine glass, bottle]
  tropical: [plant, fruit, surfboard, umbrella]
  unhealthy: [food, drink]
  urban: [vehicle, person, street furniture]
  vegan: [food, drink]
  vegetarian: [food, drink]
  wet: [umbrella]
  windy: [kite, flag, umbrella]
  wintry: [skis, snowboard]

# Words on which two careful people often differ: moods, tastes, value, age, origin, vague degrees and guesses.
judgements: [pale, vivid, vibrant, synthetic, symmetrical, asymmetrical, big, small, large, little, tall, short, long,
  tiny, huge, fat, thin, giant, gigantic, enormous, massive, oversized, mini, miniature, medium, sized, wide, narrow,
  broad, thick, deep, shallow, high, low, heavy, lightweight, bulky, compact, skinny, slim, slender, chubby, plump,
  overweight, obese, muscular, petite, steep, many, few, several, numerous, plenty, ample, aged, ancient, teenage,
  teenaged, senior, mature, immature, juvenile, youthful, newborn, grown, grown up, middle aged, contemporary,
  classic, retro, outdated, dated, old fashioned, historic, historical, medieval, victorian, futuristic, recent,
  brand new, underage, masculine, feminine, girly, unisex, dull, weathered, worn out, smooth, rough, bumpy, soft,
  hard, sharp, blunt, tight, loose, baggy, dead, alive, pregnant, injured, good, bad, nice, great, fine, poor,
  perfect, excellent, awesome, amazing, wonderful, terrible, awful, lovely, cute, adorable, pretty, beautiful,
  handsome, gorgeous, attractive, sexy, ugly, gross, disgusting, elegant, stylish, fashionable, trendy, fancy, ornate,
  decorative, artistic, abstract, simple, complex, elaborate, basic, cool, fun, funny, silly, crazy, ironic,
  interesting, boring, exciting, impressive, scary, creepy, scenic, picturesque, romantic, pleasant, unpleasant,
  peaceful, serene, cozy, cosy, inviting, welcoming, comfortable, uncomfortable, comfy, safe, unsafe, dangerous,
  hazardous, risky, harmful, harmless, protective, secure, sturdy, stable, unstable, fragile, delicate, durable,
  strong, weak, powerful, healthy, unhealthy, sick, ill, nutritious, fattening, sanitary, unsanitary, hygienic,
  edible, inedible, poisonous, delicious, tasty, yummy, appetizing, sweet, sour, salty, spicy, bitter, savory, juicy,
  crispy, crunchy, creamy, fresh, stale, overcooked, undercooked, homemade, handmade, gourmet, organic, processed,
  vegetarian, vegan, kosher, alcoholic, expensive, inexpensive, cheap, costly, affordable, valuable, luxurious,
  upscale, rich, wealthy, homeless, famous, popular, important, special, unique, rare, common, uncommon, normal,
  abnormal, ordinary, regular, typical, usual, standard, average, unusual, odd, strange, weird, random, traditional,
  formal, informal, casual, appropriate, inappropriate, proper, suitable, acceptable, correct, incorrect, wrong,
  accurate, "true", "false", legal, illegal, easy, difficult, challenging, possible, impossible, necessary, useful,
  useless, usable, functional, operational, practical, efficient, convenient, available, accessible, able, unable,
  capable, ready, finished, complete, incomplete, done, fake, artificial, natural, realistic, authentic, genuine,
  original, actual, permanent, temporary, disposable, reusable, recyclable, waterproof, personal, official, amateur,
  experienced, skilled, talented, athletic, active, competitive, lazy, smart, intelligent, stupid, friendly,
  unfriendly, aggressive, gentle, polite, rude, playful, shy, curious, brave, proud, serious, calm, relaxed, tense,
  nervous, anxious, worried, concerned, afraid, scared, frightened, fearful, surprised, shocked, confused, excited,
  bored, interested, amused, pleased, glad, cheerful, joyful, merry, content, satisfied, upset, mad, annoyed, grumpy,
  frustrated, disappointed, depressed, lonely, tired, sleepy, exhausted, hungry, thirsty, drunk, alert, aware,
  attentive, focused, distracted, careful, careless, blind, handicapped, disabled, married, related, lost, stuck,
  trapped, free, domestic, domesticated, stray, feral, endangered, extinct, native, exotic, favorite, favourite,
  religious, political, patriotic, festive, social, military, medical, musical, educational, recreational, royal,
  fair, obvious, loud, noisy, quiet, silent, fast, slow, quick, rapid, speedy, stationary, motionless, late, early,
  due, chilly, freezing, deciduous, evergreen, carnivorous, herbivorous, nocturnal, physical, spare, properly,
  correctly, safely, appropriately, legally, illegally, easily, casually, formally, professionally, neatly, nicely,
  happily, carefully, quickly, slowly, badly, poorly, comfortably, freely, actively, naturally, traditionally,
  heavily, american, asian, african, european, australian, canadian, mexican, british, english, irish, scottish,
  french, german, italian, spanish, greek, dutch, swiss, swedish, russian, turkish, chinese, japanese, korean, thai,
  vietnamese, indian, arab, arabic, arabian, egyptian, brazilian, hawaiian, roman, latin, hispanic, latino, caucasian,
  oriental, western, eastern, middle eastern, mediterranean, caribbean, pacific, atlantic, foreign, ethnic, local,
  national, international, imported, christian, catholic, jewish, muslim, buddhist, hindu, nearby, near by, far,
  close, distant, closely, heavier, heaviest, older, oldest, younger, youngest, newer, newest, faster, fastest,
  slower, slowest, better, best, worse, worst, cleaner, dirtier, healthier, healthiest, happier, stronger, warmer,
  colder, similar, alike, main, mainly, primary, major, dominant, predominant, prominent, urban, rural, suburban,
  downtown, residential, commercial, industrial, agricultural, metropolitan, public, private, secluded, rustic,
  tropical, arctic, coastal, alpine, arid, barren, lush, overgrown, hilly, mountainous, foggy, misty, hazy, stormy,
  breezy, humid, gloomy, dreary, dim, dimly, brightly, airy, spacious, cramped, choppy, murky, slippery, captive,
  manicured, summertime, wintertime, springtime, seasonal, blurry, blurred, grainy, overexposed, underexposed,
  in focus, out of focus, close up, closeup, zoomed, edited, altered, photoshopped, filtered, digitally, staged,
  posed, candid, crowded, busy, congested, packed, populated, cluttered, uncluttered, messy, tidy, untidy, neat,
  orderly, organized, organised, disorganized, sloppy, sparse, deserted, abandoned, isolated, unattended,
  unsupervised, probably, likely, unlikely, maybe, perhaps, possibly, presumably, apparently, seemingly, supposedly,
  usually, normally, typically, generally, commonly, often, sometimes, always, never, rarely, regularly, frequently,
  recently, lately, newly, freshly, soon, later, earlier, ago, previously, originally, eventually, enough, relatively]

# Words that make a question about writing.
text: [legible, illegible, readable, unreadable, handwritten, typed, cursive, italic, uppercase, lowercase,
  capitalized, misspelled, spelt, labeled, labelled, numbered, lettered, titled, captioned, inscribed, engraved,
  branded, watermarked, copyrighted, autographed, monogrammed, alphabetical, numeric, numerical]

# Words whose answer a mirror may spoil: the compass, traffic and handedness.
handed: [north, south, northbound, southbound, eastbound, westbound, northern, southern, eastern, western, northeast,
  northwest, southeast, southwest, oncoming, illegal, illegally, backward, handed, left handed, right handed, lefty,
  righty, forehand, backhand, leftward, rightward]

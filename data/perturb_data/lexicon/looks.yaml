# How things look and where they stand, for recolouring and adding them. docs/lexicon.md explains each section.

# Made in any colour, and still the same thing in another.
painted: [vehicle, seat, bed, accessory, clothing, fire hydrant, frisbee, kite, surfboard, snowboard, parachute,
  vase, mug, plate, trash can, cooler, teapot, bucket, teddy bear, refrigerator, toilet, towel, blanket, pillow,
  tablecloth, rug, curtain, tent, balloon,
  box, basket, crate, barrel, mailbox, dumpster, stroller, shopping cart, wheelbarrow, sled, watering can,
  flower pot, planter, thermos, lunch box, wallet, tarp, mat, placemat, sheet, bed sheet, pillowcase, duvet,
  sleeping bag, hammock, leash, boogie board, paddle board]

# Their colour is that of what they hold, show or let through, unless a person has said otherwise.
painted_if_asked: [cup, bowl, bottle, laptop, cell phone, mouse, remote, oven, toaster, lamp, sign, flower, skateboard,
  sports ball, clock, book, bird]

# Not even by their patches of colour: another colour would make them something else, or mean something else.
never_painted: [person, mammal, food, drink, traffic light, signal, light, fire, flame, sun, water, ocean, sea, lake,
  river, pond, wave, hair, eye, skin, lip, tongue]

# The colours that nature or law gives a thing. Any other goes against nature.
natural_colours:
  banana: [yellow, green]
  apple: [red, green]
  carrot: [orange]
  broccoli: [green]
  strawberry: [red]
  lemon: [yellow]
  tomato: [red, green]
  stop sign: [red]
  school bus: [yellow]
  fire truck: [red]
  tennis ball: [yellow, green]
  cat: [black, white, gray, brown, orange]
  dog: [black, white, gray, brown]
  horse: [black, white, gray, brown]
  cow: [black, white, brown]
  sheep: [black, white, gray, brown]
  polar bear: [white]
  sky: [blue]
  grass: [green]
  tree: [green]
  bush: [green]
  leaf: [green]

# What each thing is found on, with its usual size in metres: its height on the ground or a floor, else its length.
surfaces:
  ground: {person: 1.65, dog: 0.6, horse: 1.8, cow: 1.4, sheep: 0.85, zebra: 1.5, giraffe: 4.6, elephant: 2.7, bear: 1.1,
    bicycle: 1.05, motorcycle: 1.2, car: 1.45, truck: 2.4, bus: 3.3, fire hydrant: 0.8, bench: 0.85, suitcase: 0.65}
  floor: {person: 1.65, dog: 0.55, cat: 0.35, chair: 0.9, couch: 0.85, toilet: 0.75, refrigerator: 1.75,
    potted plant: 0.7, suitcase: 0.65, backpack: 0.45, teddy bear: 0.4}
  table: {cup: 0.11, bottle: 0.24, wine glass: 0.2, bowl: 0.18, vase: 0.24, banana: 0.19, apple: 0.08, orange: 0.08,
    donut: 0.1, sandwich: 0.16, hot dog: 0.18, pizza: 0.3, cake: 0.22, laptop: 0.38, keyboard: 0.42, mouse: 0.11,
    remote: 0.18, cell phone: 0.13, scissors: 0.18, teddy bear: 0.28}
  water: {boat: 6}
  sky: {airplane: 30, kite: 1.5, bird: 0.7}

# The places that a question may name for each surface.
surface_names:
  ground: [ground, grass, field, street, sand, snow, dirt]
  floor: [floor, carpet]
  table: [dining table, counter]
  water: [water, ocean, lake, river, pond]
  sky: [sky]

# Small enough, and common enough, to be found on any level surface.
anywhere: [cat, dog, bird, teddy bear, backpack, suitcase, bottle]

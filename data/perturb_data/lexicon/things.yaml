# Nouns. docs/lexicon.md explains each section.

kinds:
  object: [vehicle, food, furniture, appliance, device, tableware, container, equipment, accessory, toy, tool,
    fixture, street furniture, decoration, plant, book, clock, toothbrush, hair drier, towel, paper, pen, pencil,
    lamp, candle, flag, balloon, instrument, cord, tripod, soap, rope, chain, cigarette, newspaper, magazine,
    blanket, pillow, tablecloth, rug, curtain, napkin, toilet paper, paper towel, ladder, tent, fan]
  person: [man, woman, child, adult, player, rider, skier, surfer, skateboarder, snowboarder, cyclist, driver,
    worker, soldier, officer, chef, umpire, referee, spectator, passenger, pedestrian, bride, groom, astronaut]
  child: [boy, girl, baby, toddler]
  player: [batter, catcher, pitcher, tennis player, baseball player]
  animal: [bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, goat, pig, deer, lion, tiger,
    monkey, rabbit, squirrel, fish, camel, donkey, fox, panda, turtle, frog, snake, lizard, rodent, insect, snail,
    kangaroo, rhinoceros, hippopotamus, antelope, dolphin, buffalo]
  pet: [cat, dog]
  bird: [duck, goose, swan, pigeon, seagull, parrot, owl, eagle, chicken, turkey, penguin, ostrich, pelican,
    flamingo, sparrow, crow, peacock]
  cat: [kitten, tabby, siamese, calico]
  dog: [puppy, pug, poodle, terrier, labrador, retriever, golden retriever, beagle, bulldog, husky, collie]
  horse: [pony, foal]
  sheep: [lamb, ram]
  cow: [bull, calf]
  bear: [grizzly, polar bear]
  insect: [butterfly, bee]
  vehicle: [bike, car, bus, truck, train, aircraft, boat, van, tractor, carriage, cart, rocket, trailer]
  bike: [bicycle, motorcycle]
  motorcycle: [scooter, moped, dirt bike]
  car: [taxi, sedan, suv, jeep, sports car, police car, limousine]
  bus: [school bus, double decker]
  truck: [fire truck, pickup, tow truck, food truck, ice cream truck]
  train: [tram, locomotive]
  aircraft: [airplane, helicopter]
  boat: [ship, sailboat, canoe, kayak, ferry, yacht]
  rocket: [space shuttle]
  food: [fruit, vegetable, entree, dessert, meat, bread, cheese, egg, rice, fries, sauce, bagel]
  fruit: [banana, apple, orange, strawberry, grape, lemon, lime, pear, peach, pineapple, watermelon, berry]
  vegetable: [broccoli, carrot, tomato, onion, lettuce, potato, corn, pepper, cucumber, mushroom, spinach, bean]
  entree: [pizza, sandwich, hot dog, hamburger, pasta, salad, soup]
  dessert: [cake, donut, cookie, pie, ice cream, muffin, pastry]
  cake: [cupcake]
  meat: [beef, ham, bacon, sausage, pepperoni, steak]
  drink: [wine, beer, coffee, tea, juice, milk, soda]
  furniture: [seat, bed, dining table, cabinet, shelf, dresser, nightstand, ottoman]
  seat: [chair, couch, bench, stool]
  chair: [armchair]
  dining table: [desk, coffee table]
  appliance: [microwave, oven, toaster, refrigerator, dishwasher, blender, kettle, washing machine, coffee maker]
  device: [computer, tv, phone, mouse, remote, keyboard, camera, printer, speaker, tablet, headphones]
  computer: [laptop]
  tv: [monitor]
  phone: [cell phone]
  remote: [controller, wii remote]
  tableware: [utensil, dish, cup, wine glass]
  utensil: [fork, knife, spoon, chopsticks, spatula]
  dish: [plate, bowl, saucer, tray]
  cup: [mug, glass]
  container: [bottle, vase, box, basket, jar, pot, pan, bucket, trash can, cooler, teapot]
  equipment: [frisbee, skis, board, sports ball, kite, baseball bat, baseball glove, tennis racket, ski pole,
    parachute, paddle, net]
  board: [snowboard, skateboard, surfboard]
  sports ball: [soccer ball, tennis ball]
  accessory: [bag, umbrella, tie]
  bag: [backpack, handbag, suitcase]
  tie: [bow tie]
  toy: [teddy bear, doll]
  tool: [scissors, hammer]
  instrument: [guitar, piano]
  fixture: [toilet, sink, bathtub, shower, faucet, urinal, mirror, fireplace]
  street furniture: [traffic light, fire hydrant, sign, parking meter, street light, pole]
  sign: [stop sign, street sign]
  decoration: [painting, poster, statue, banner]
  plant: [potted plant, flower]
  flower: [rose, tulip, daisy, dandelion, sunflower]
  curtain: [shower curtain, blinds]
  clothing: [shirt, jacket, pants, shorts, dress, skirt, suit, sweater, vest, uniform, wetsuit, apron, scarf,
    sock, shoe, hat, glove, belt, bikini]
  shirt: [t shirt, jersey, blouse, tank top]
  jacket: [coat, hoodie]
  pants: [jeans]
  shoe: [boot, sneaker, sandal, flip flop]
  hat: [cap, helmet, headband, bandana]
  building: [house, tower, church, barn, clock tower, lighthouse]

synonyms:
  object: [thing, item]
  person: [human, someone, somebody, anyone, anybody]
  man: [guy, gentleman]
  woman: [lady]
  child: [kid]
  player: [athlete]
  cyclist: [biker, bicyclist]
  animal: [creature]
  cat: [kitty]
  vehicle: [transport, transportation, transportation method, transit]
  motorcycle: [motorbike]
  airplane: [plane, aeroplane, jet, airliner]
  car: [automobile]
  space shuttle: [shuttle]
  food: [food item]
  entree: [main course, main dish]
  vegetable: [veggie]
  donut: [doughnut]
  hot dog: [hotdog]
  hamburger: [burger]
  drink: [beverage]
  couch: [sofa]
  dining table: [table]
  cabinet: [cupboard]
  oven: [stove]
  refrigerator: [fridge]
  microwave: [microwave oven]
  appliance: [kitchen appliance]
  device: [electronic, electronics, electronic device, gadget, technology]
  tv: [television]
  laptop: [laptop computer]
  cell phone: [cellphone, mobile phone, smartphone]
  phone: [telephone]
  mouse: [computer mouse]
  remote: [remote control]
  utensil: [eating utensil, silverware, cutlery]
  cup: [coffee cup]
  trash can: [garbage can, bin]
  sports ball: [ball]
  baseball bat: [bat]
  baseball glove: [mitt]
  tennis racket: [racket, racquet, tennis racquet]
  handbag: [purse]
  suitcase: [luggage]
  tie: [necktie]
  teddy bear: [teddy, stuffed animal]
  hair drier: [hair dryer]
  fire hydrant: [hydrant]
  traffic light: [stop light, stoplight, traffic signal, signal light]
  street light: [streetlight, streetlamp, street lamp]
  parking meter: [meter]
  potted plant: [houseplant]
  bathtub: [tub]
  clothing: [clothes, outfit, attire]
  pants: [trousers]
  sneaker: [gym shoe, tennis shoe]
  glasses: [eyeglasses]
  skis: [ski]
  tire: [tyre]
  blanket: [bedspread, comforter, quilt]
  cord: [cable, wire]
  counter: [countertop, counter top]
  floor: [flooring]
  street: [road]
  sidewalk: [pavement]
  sky: [air]
  tracks: [track, train tracks]

# The word that a person would use for a class, where its dataset name is not that word.
spoken: {sports ball: ball, dining table: table, hair drier: hair dryer}

# What annotators and detectors put in a class, though few people would call it by that name.
covers: {tv: [monitor]}

plurals:
  {person: people, man: men, woman: women, gentleman: gentlemen, child: children, sheep: sheep, deer: deer,
   fish: fish, goose: geese, mouse: mice, computer mouse: computer mice, knife: knives, leaf: leaves, calf: calves,
   shelf: shelves, scarf: scarves, foot: feet, tooth: teeth, hoof: hooves, tomato: tomatoes, potato: potatoes,
   skis: skis, scissors: scissors, pants: pants, shorts: shorts, jeans: jeans, glasses: glasses,
   broccoli: broccoli, aircraft: aircraft, luggage: luggage}

# Classes that cannot follow "a" or "how many".
uncountable: [broccoli, skis, scissors]

# Dataset labels, matched with their case, that do not mean what the same word means in a question.
labels:
  {Cattle: cow, Mouse: rodent, Flying disc: frisbee, Computer keyboard: keyboard, Computer monitor: tv,
   Football: sports ball, Volleyball (Ball): sports ball, Tennis ball: sports ball, Studio couch: couch,
   Loveseat: couch, Brown bear: bear, Polar bear: bear, Kitchen knife: knife, Mug: cup, Taxi: car,
   Kitchen & dining room table: dining table, Gas stove: oven, Wall clock: clock, Alarm clock: clock,
   Submarine sandwich: sandwich, Waste container: trash can, Egg (Food): egg, Traffic sign: sign,
   Pitcher (Container): jar, Man: person, Woman: person, Boy: person, Girl: person, Bull: cow,
   diningtable: dining table, pottedplant: potted plant, tvmonitor: tv, tv/monitor: tv}

# What the detector looks for in every photo.
detected: [person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant,
  stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack,
  umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove,
  skateboard, surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich,
  orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv,
  laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase,
  scissors, teddy bear, hair drier, toothbrush]

# Each group's members are mistaken for each other, or one often holds the other.
alike:
  - [car, truck, van]
  - [bus, truck, van]
  - [bus, train]
  - [bicycle, motorcycle]
  - [sheep, goat]
  - [cow, buffalo]
  - [bear, teddy bear, panda]
  - [horse, donkey]
  - [chair, couch, bench, stool, ottoman]
  - [couch, bed, pillow, blanket]
  - [dining table, counter, tablecloth, nightstand]
  - [cup, wine glass, vase, jar]
  - [bottle, vase, jar, soap]
  - [drink, cup, wine glass, bottle]
  - [bowl, plate, cup, pot, pan, saucer, tray, basket]
  - [vase, potted plant, flower, pot]
  - [potted plant, tree, bush, leaf]
  - [backpack, handbag, suitcase]
  - [tv, laptop, tablet, computer]
  - [laptop, keyboard]
  - [remote, cell phone, camera]
  - [microwave, oven, toaster]
  - [sandwich, hot dog, hamburger, bread]
  - [cake, donut, pie, muffin, pastry, bagel]
  - [cake, candle]
  - [apple, orange, peach, lemon, tomato]
  - [skis, snowboard, ski pole]
  - [snowboard, skateboard, surfboard]
  - [kite, parachute, flag, balloon]
  - [umbrella, tent, canopy, awning]
  - [sink, bathtub, faucet]
  - [toilet, urinal]
  - [book, magazine, newspaper, paper]
  - [traffic light, street light, light, pole]
  - [lamp, light]
  - [glove, baseball glove]
  - [clock, watch, clock tower]

parts:
  person: [hair, head, face, eye, nose, mouth, ear, neck, arm, hand, finger, leg, foot, knee, shoulder, wrist, lap,
    tooth, beard, mustache, tattoo, ponytail, lip, tongue, skin]
  animal: [head, face, eye, nose, mouth, ear, neck, leg, foot, tail, paw, fur, tongue, horn, tusk, trunk, mane,
    beak, wing, feather, hoof, whisker, stripe, spot, tooth]
  vehicle: [wheel, tire, headlight, windshield, door, window, engine, wing, tail, license plate, handlebars, sail,
    roof, stripe, propeller]
  teddy bear: [head, face, eye, nose, ear, paw, fur]
  clothing: [sleeve, sole, hood, pocket, stripe, button]
  toilet: [lid, toilet seat, toilet lid, handle]
  appliance: [door, handle, knob, burner]
  device: [screen, button]
  pizza: [topping, crust]
  dessert: [icing, frosting, sprinkles]
  clock: [face, hand]

worn:
  person: [clothing, glasses, sunglasses, goggles, watch, necklace, bracelet, ring, earring, wristband, mask]
  animal: [collar, harness, saddle, bridle]
  teddy bear: [clothing, ribbon, bow]

# Parts of the setting. They have no mask, and vanish with the scene.
scenery: [wall, floor, ceiling, carpet, tile, counter, ground, grass, field, sky, cloud, tree, bush, leaf, branch,
  water, ocean, lake, river, pond, wave, sand, snow, dirt, rock, stone, mountain, hill, street, sidewalk, tracks,
  runway, court, turf, fence, building, bridge, platform, ramp, stairs, balcony, canopy, awning, graffiti,
  power line, light, hay, curb, dock, railing]

# Things that others stand on or in. They are never replaced or removed, and never hide anything.
supports: [dining table, bed, couch, counter, sink, oven]
carried: [accessory, equipment, cell phone, remote, camera]
ridden: [bike, horse, board, skis]

# The only things that make sense in these places.
habitats:
  sky: [airplane, bird, kite, frisbee, helicopter, balloon]
  water: [boat, bird, dog, elephant, bear, cow, horse]
  ocean: [boat]
  lake: [boat, bird]
  river: [boat, bird]
  tracks: [train]
  runway: [airplane]
  tree: [bird, cat, kite]
  wall: [clock, tv]
  building: [clock]
  plate: [food, utensil]
  bowl: [fruit, vegetable]

# A replacement is drawn from the old object's group, unless the question names a kind.
swaps:
  - [cat, dog, bird]
  - [horse, sheep, cow, elephant, bear, zebra, giraffe, dog, goat, pig, deer, lion, tiger, camel]
  - [bicycle, motorcycle, car, bus, truck, train, airplane, boat, helicopter, rocket]
  - [banana, apple, orange, broccoli, carrot, donut, sandwich, hot dog, pizza, cake, hamburger]
  - [fork, knife, spoon, scissors, toothbrush]
  - [cup, bottle, wine glass, vase, bowl]
  - [laptop, tv, keyboard, microwave, book, clock, teddy bear]
  - [mouse, remote, cell phone, book]
  - [fire hydrant, parking meter, suitcase, potted plant, chair, toilet, bench, refrigerator, teddy bear]
  - [stop sign, traffic light, clock]
  - [kite, airplane, bird, frisbee, umbrella]
  - [backpack, handbag, suitcase]

# Kinds whose every member in a photo is likely to be found, so that "what kind of ... is this" has one answer.
probed: [animal, vehicle]

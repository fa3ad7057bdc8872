# Nouns. docs/lexicon.md explains each section.

kinds:
  object: [vehicle, food, furniture, appliance, device, tableware, container, equipment, accessory, toy, tool,
    fixture, street furniture, decoration, plant, book, clock, toothbrush, hair drier, towel, paper, pen, pencil,
    lamp, candle, flag, balloon, instrument, cord, tripod, soap, rope, chain, cigarette, newspaper, magazine,
    blanket, pillow, tablecloth, rug, curtain, napkin, toilet paper, paper towel, ladder, tent, fan, toiletry,
    stationery, bedding, linen, cookware, cleaning tool, hardware, packaging, money, weapon, machine, gear,
    baby gear, walking aid, pet gear, play equipment, natural object, merchandise, cargo, trash, reading matter,
    medicine, bandage, key, keychain, wallet, gift, trophy, medal, award, flashlight, lantern, lighter, cigar,
    ashtray, battery, magnet, sticker, tag, label, string, thread, yarn, cloth, tarp, mat, stand, holder, rack,
    dispenser, cover, tube, stick, cube, cylinder, block, bead, globe, mannequin, snowman, robot, crane, buoy,
    anchor, life preserver, sled, wheelbarrow, stroller, wheelchair, shopping cart, luggage cart, hammock, easel,
    hanger, scale, cd, dvd, toothpick, straw, coaster, brush, figure, boxer, walker, runner, carrier, trolley, coach,
    cab, tank, mustang, cycle, server, camper, notebook, pad, pack, roller, filter, liner, plow, pump, target,
    fishing rod, binoculars, puzzle, chess board, cartoon, monster, dragon, dinosaur, angel, ghost, devil, mascot]
  person: [man, woman, child, adult, player, rider, skier, surfer, skateboarder, snowboarder, cyclist, driver,
    worker, soldier, officer, chef, umpire, referee, spectator, passenger, pedestrian, bride, groom, astronaut,
    crowd, family, couple, team, audience, crew, gang, staff, police, relative, teenager, individual, friend, owner,
    homeowner, neighbor, stranger, student, tourist, traveler, visitor, guest, customer, shopper, commuter, citizen,
    resident, user, viewer, onlooker, bystander, protester, beginner, opponent, partner, boyfriend, girlfriend,
    bridesmaid, hipster, cowboy, cowgirl, pirate, clown, santa, santa claus, king, queen, princess, president,
    politician, celebrity, leader, member, hiker, jogger, swimmer, skater, boarder, motorcyclist, jockey, racer,
    golfer, kayaker, windsurfer, kite surfer, sunbather, dancer, senior citizen, dude, everyone, nobody]
  child: [boy, girl, baby, toddler, infant, newborn, youngster]
  player: [batter, catcher, pitcher, tennis player, baseball player, soccer player, football player,
    basketball player, frisbee player, goalie, hitter, fielder, outfielder, infielder, shortstop, baseman, teammate]
  animal: [bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, goat, pig, deer, lion, tiger, monkey,
    rabbit, squirrel, fish, camel, donkey, fox, panda, turtle, frog, snake, lizard, rodent, insect, snail, kangaroo,
    rhinoceros, hippopotamus, antelope, dolphin, buffalo, mammal, reptile, livestock, farm animal, zoo animal,
    wild animal, wildlife, herd, flock, cub, predator, herbivore, carnivore, shark, whale, seal, octopus, jellyfish,
    spider, worm]
  pet: [cat, dog]
  bird: [duck, goose, swan, pigeon, seagull, parrot, owl, eagle, chicken, turkey, penguin, ostrich, pelican,
    flamingo, sparrow, crow, peacock, hummingbird, finch, hawk, falcon, vulture, heron, egret, stork, dove, robin,
    cardinal, blue jay, woodpecker, raven, parakeet, toucan, emu, chick]
  cat: [kitten, tabby, siamese, calico, tabby cat, house cat, feline]
  dog: [puppy, pug, poodle, terrier, labrador, retriever, golden retriever, beagle, bulldog, husky, collie, mutt,
    shepherd, german shepherd, sheepdog, dachshund, dalmatian, chihuahua, pit bull, rottweiler, doberman, greyhound,
    corgi, spaniel, schnauzer, pomeranian, great dane, doggy, pup, canine]
  horse: [pony, foal, mare, stallion, colt, clydesdale, racehorse]
  sheep: [lamb, ram, ewe]
  cow: [bull, calf, cattle, ox, steer, heifer, dairy cow, longhorn]
  bear: [grizzly, polar bear, grizzly bear, bear cub]
  insect: [butterfly, bee, bug, ladybug, ant, moth, dragonfly]
  vehicle: [bike, car, bus, truck, train, aircraft, boat, van, tractor, carriage, cart, rocket, trailer, ambulance,
    rv, wagon, atv, snowmobile, golf cart, forklift, bulldozer, excavator, sleigh, buggy, vessel, emergency vehicle]
  bike: [bicycle, motorcycle]
  motorcycle: [scooter, moped, dirt bike, police motorcycle, sport bike]
  car: [taxi, sedan, suv, jeep, sports car, police car, limousine, minivan, convertible, hatchback, coupe,
    station wagon, race car]
  bus: [school bus, double decker, tour bus, city bus, shuttle bus, minibus, passenger bus, trolley bus]
  truck: [fire truck, pickup, tow truck, food truck, ice cream truck, semi, semi truck, tractor trailer, dump truck,
    garbage truck, delivery truck, cement truck, monster truck, tanker truck, flatbed, lorry]
  train: [tram, locomotive, freight train, cargo train, passenger train, commuter train, bullet train, steam train,
    subway train, monorail, streetcar, steam engine, train engine, train car, boxcar, caboose]
  aircraft: [airplane, helicopter, blimp, drone]
  boat: [ship, sailboat, canoe, kayak, ferry, yacht, barge, raft, houseboat, rowboat, motorboat, speedboat,
    steamboat, tugboat, fishing boat, gondola, dinghy, catamaran, jet ski]
  rocket: [space shuttle]
  food: [fruit, vegetable, entree, dessert, meat, bread, cheese, egg, rice, fries, sauce, bagel, condiment,
    seasoning, seafood, dairy, candy, nut, baked good, side dish, snack, treat, ingredient, produce, grocery,
    garnish, leftovers, appetizer, fast food, junk food, cereal, oatmeal, granola, pancake, waffle, crepe,
    french toast, chip, potato chip, cracker, popcorn, tofu, dough, flour, grain, wheat, seed, sesame seed,
    poppy seed, crumb, tortilla, pet food]
  fruit: [banana, apple, orange, strawberry, grape, lemon, lime, pear, peach, pineapple, watermelon, berry, citrus,
    melon, kiwi, avocado, cherry, plum, mango, papaya, apricot, fig, pomegranate, coconut, plantain, raisin]
  vegetable: [broccoli, carrot, tomato, onion, lettuce, potato, corn, pepper, cucumber, mushroom, spinach, bean,
    cauliflower, celery, pea, asparagus, radish, cabbage, squash, zucchini, pumpkin, eggplant, garlic, olive, pickle,
    sprout, brussels sprout, kale, beet, turnip, artichoke, sweet potato, sauerkraut, arugula]
  entree: [pizza, sandwich, hot dog, hamburger, pasta, salad, soup, burrito, taco, quesadilla, nachos, quiche,
    casserole, stir fry, stew, curry, chili, sushi, omelet, dumpling, calzone]
  dessert: [cake, donut, cookie, pie, ice cream, muffin, pastry, brownie, pudding, sundae, ice cream cone, tart]
  cake: [cupcake, cheesecake, birthday cake, wedding cake, chocolate cake, carrot cake]
  meat: [beef, ham, bacon, sausage, pepperoni, steak, pork, meatball, patty, salami, roast beef, pastrami]
  drink: [wine, beer, coffee, tea, juice, milk, soda, alcohol, soft drink, smoothie, milkshake, lemonade, cider,
    hot chocolate, coke]
  furniture: [seat, bed, dining table, cabinet, shelf, dresser, nightstand, ottoman, bookcase, wardrobe, vanity,
    tv stand, entertainment center, podium, footstool, mattress, crib, futon, hutch]
  seat: [chair, couch, bench, stool, car seat, bean bag]
  chair: [armchair, high chair, recliner, rocking chair, office chair, desk chair, lawn chair, beach chair,
    lounge chair, folding chair, dining chair, patio chair, deck chair]
  dining table: [desk, coffee table, picnic table, kitchen table, dinner table, end table, side table, tabletop]
  appliance: [microwave, oven, toaster, refrigerator, dishwasher, blender, kettle, washing machine, coffee maker,
    freezer, mixer, food processor, juicer, grill, washer, dryer, heater, radiator, air conditioner, vacuum,
    slow cooker, toaster oven, sewing machine, range hood]
  device: [computer, tv, phone, mouse, remote, keyboard, camera, printer, speaker, tablet, headphones, console,
    radio, stereo, ipod, mp3 player, calculator, projector, microphone, charger, router, dvd player, vcr, webcam,
    joystick, alarm, thermostat]
  computer: [laptop, pc, desktop, desktop computer]
  tv: [monitor, computer monitor, flat screen]
  phone: [cell phone, pay phone, landline]
  remote: [controller, wii remote, wiimote, tv remote]
  tableware: [utensil, dish, cup, wine glass]
  utensil: [fork, knife, spoon, chopsticks, spatula, tongs, ladle, whisk, cutter, pizza cutter, rolling pin, grater,
    peeler, cake server, skewer]
  dish: [plate, bowl, saucer, tray, platter, cake stand]
  cup: [mug, glass, teacup, measuring cup, sippy cup]
  container: [bottle, vase, box, basket, jar, pot, pan, bucket, trash can, cooler, teapot, crate, barrel, jug,
    carton, canister, tin, soda can, beer can, tin can, watering can, thermos, flask, carafe, coffee pot, shaker,
    planter, flower pot, urn, case, hamper, trough, lunch box, dumpster, sack, plastic bag, paper bag, trash bag,
    aquarium, fish tank]
  equipment: [frisbee, skis, board, sports ball, kite, baseball bat, baseball glove, tennis racket, ski pole,
    parachute, paddle, net, golf club, hockey stick, oar, hoop, dumbbell, boogie board, paddle board, wakeboard,
    parasail, tee, home plate]
  board: [snowboard, skateboard, surfboard]
  sports ball: [soccer ball, tennis ball, beach ball, golf ball, bowling ball]
  accessory: [bag, umbrella, tie]
  bag: [backpack, handbag, suitcase, duffel bag, shopping bag, tote, tote bag, messenger bag, fanny pack, pouch,
    saddlebag, baggage]
  tie: [bow tie]
  toy: [teddy bear, doll, stuffed toy, plush toy, toy car, toy truck, toy train, model train, toy plane,
    model airplane, toy boat, action figure, lego, rubber duck, puppet, rocking horse, disc]
  tool: [scissors, hammer, shovel, rake, axe, wrench, screwdriver, pliers, drill, tape measure, paintbrush, needle,
    hose, fire extinguisher]
  instrument: [guitar, piano, drum, violin, trumpet]
  fixture: [toilet, sink, bathtub, shower, faucet, urinal, mirror, fireplace, bidet, shower head, chandelier,
    light fixture, light bulb, light switch, switch, outlet, drain, vent, tap]
  street furniture: [traffic light, fire hydrant, sign, parking meter, street light, pole, cone, traffic cone,
    mailbox, post, barrier, barricade, bollard, fountain, phone booth, signal]
  sign: [stop sign, street sign, billboard, road sign, traffic sign, parking sign, speed limit sign, one way sign,
    yield sign, warning sign, neon sign, exit sign, scoreboard, plaque, signage, chalkboard, whiteboard,
    bulletin board]
  decoration: [picture, painting, poster, statue, banner, art, artwork, drawing, picture frame, sculpture, figurine, ornament,
    wreath, garland, centerpiece, christmas tree, knick knack]
  plant: [potted plant, flower, cactus, fern, succulent, bamboo, vine, ivy, weed]
  flower: [rose, tulip, daisy, dandelion, sunflower, lily, carnation, orchid, daffodil, poppy, bouquet, blossom,
    bloom, wildflower, flower arrangement]
  curtain: [shower curtain, blinds, drape]
  clothing: [shirt, jacket, pants, shorts, dress, skirt, suit, sweater, vest, uniform, wetsuit, apron, scarf, sock,
    shoe, hat, glove, belt, bikini, footwear, headwear, swimsuit, underwear, pajamas, robe, costume, snowsuit,
    overalls, sweatshirt, raincoat, poncho, cape, shawl, sari, kimono, kilt, bib, diaper, suspenders, tights,
    stocking, mitten, garment, apparel, laundry, wet suit, life jacket, life vest]
  shirt: [t shirt, jersey, blouse, tank top, tee shirt, tshirt, polo shirt, dress shirt, undershirt]
  jacket: [coat, hoodie, blazer, parka, ski jacket, suit jacket, lab coat]
  pants: [jeans, slacks, leggings, sweatpants, khakis, ski pants, snow pants]
  shoe: [boot, sneaker, sandal, flip flop, slipper, cleat, high heel, roller skate, ice skate]
  hat: [cap, helmet, headband, bandana, beanie, visor, cowboy hat, top hat, sun hat, party hat, fedora, beret]
  building: [house, tower, church, barn, clock tower, lighthouse, skyscraper, castle, palace, cathedral, temple,
    mosque, cabin, hut, cottage, shed, shack, lodge, gazebo, outhouse, windmill, silo, hangar, greenhouse, monument,
    apartment building, office building, residence, shelter, bus shelter, kiosk, booth, big ben]
  relative: [parent, mother, father, son, daughter, brother, sister, sibling, twin, husband, wife, grandmother,
    grandfather, grandparent]
  worker: [nurse, doctor, dentist, teacher, farmer, rancher, herder, zookeeper, keeper, handler, trainer, instructor,
    conductor, engineer, pilot, captain, sailor, flight attendant, firefighter, lifeguard, guard, security guard,
    employee, vendor, cashier, clerk, waiter, waitress, bartender, cook, baker, butcher, barber, maid, mechanic,
    construction worker, businessman, businesswoman, fisherman, artist, author, performer, musician, singer, actor,
    reporter, cameraman, priest, monk, ball boy, ball girl, line judge]
  firefighter: [fireman]
  officer: [police officer]
  police officer: [policeman, policewoman]
  driver: [bus driver, truck driver]
  mammal: [cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, goat, pig, deer, lion, tiger, monkey, rabbit,
    squirrel, camel, donkey, fox, panda, rodent, kangaroo, rhinoceros, hippopotamus, antelope, dolphin, buffalo,
    whale, seal, moose, elk, yak, bison, llama, alpaca, mule, wolf, leopard, cheetah, gorilla, raccoon, koala]
  reptile: [turtle, snake, lizard, alligator, crocodile]
  livestock: [cow, sheep, horse, goat, pig, donkey]
  farm animal: [livestock]
  antelope: [gazelle, wildebeest, impala]
  rodent: [rat, hamster]
  fish: [goldfish]
  duck: [duckling, mallard]
  chicken: [rooster, hen]
  parrot: [macaw, cockatoo]
  collie: [border collie]
  van: [camper van]
  bicycle: [mountain bike, road bike, tricycle]
  police car: [cop car]
  airplane: [fighter, fighter jet, biplane, seaplane, jumbo jet, jetliner, passenger plane, passenger jet,
    cargo plane, prop plane, glider]
  ship: [cruise ship]
  vessel: [boat, tanker]
  balloon: [hot air balloon]
  citrus: [orange, lemon, lime, grapefruit]
  orange: [tangerine, clementine]
  melon: [watermelon, cantaloupe]
  berry: [strawberry, raspberry, blueberry, blackberry, cranberry]
  carrot: [baby carrot]
  pepper: [bell pepper, jalapeno]
  onion: [scallion]
  tomato: [cherry tomato]
  bean: [green bean]
  potato: [mashed potato, baked potato]
  pasta: [noodle, spaghetti, macaroni, lasagna]
  pizza: [cheese pizza, pepperoni pizza]
  sandwich: [sub, panini, grilled cheese]
  hot dog: [chili dog]
  hamburger: [cheeseburger]
  salad: [fruit salad]
  side dish: [coleslaw, onion ring, hash brown]
  pastry: [croissant, cinnamon roll, scone]
  baked good: [bread, cake, donut, cookie, pie, muffin, pastry, bagel, brownie, pretzel, biscuit]
  bread: [toast, bun, roll, loaf, baguette, rye, pita, flatbread]
  bun: [hot dog bun]
  seafood: [shrimp, lobster, crab, salmon, tuna, clam, oyster]
  dairy: [cheese, milk, butter, yogurt, sour cream, whipped cream]
  cheese: [mozzarella, cheddar, parmesan, feta, cream cheese]
  condiment: [ketchup, mustard, mayonnaise, relish, salsa, dressing, salad dressing, dip, syrup, honey, jelly, jam,
    peanut butter, oil, olive oil, vinegar, hot sauce, soy sauce]
  sauce: [gravy, tomato sauce, pesto, hot sauce, soy sauce]
  seasoning: [salt, sugar, powdered sugar, spice, herb, cinnamon, vanilla]
  herb: [basil, parsley, cilantro, mint]
  candy: [chocolate, caramel, lollipop, marshmallow, candy bar]
  nut: [peanut, almond, walnut, pecan]
  alcohol: [wine, beer, liquor, cocktail]
  wine: [champagne]
  liquor: [whiskey, vodka]
  coffee: [latte, espresso, cappuccino]
  juice: [orange juice, apple juice]
  shelf: [bookshelf]
  cabinet: [medicine cabinet, kitchen cabinet, file cabinet]
  couch: [loveseat, sectional]
  bench: [park bench, pew]
  stool: [bar stool]
  bed: [bunk, bunk bed, hospital bed, canopy bed]
  desk: [computer desk]
  oven: [stovetop, stove top, pizza oven]
  refrigerator: [mini fridge]
  machine: [vending machine, atm, gauge, cash register, conveyor, conveyor belt, contraption]
  console: [game console, wii, xbox, playstation]
  laptop: [macbook]
  tablet: [ipad]
  keyboard: [computer keyboard]
  cell phone: [iphone, flip phone]
  controller: [game controller, wii controller]
  camera: [video camera, security camera]
  headphones: [headset, earbud]
  alarm: [fire alarm, smoke detector]
  clock: [alarm clock, wall clock, grandfather clock]
  knife: [butter knife, steak knife, pocket knife]
  spoon: [teaspoon, tablespoon]
  plate: [paper plate, dinner plate]
  bowl: [mixing bowl, salad bowl, fruit bowl, soup bowl]
  mug: [coffee mug]
  glass: [drinking glass, beer glass, shot glass]
  wine glass: [goblet, champagne glass, champagne flute]
  cookware: [pot, pan, cutting board, baking sheet, colander]
  pan: [skillet, frying pan, wok, pizza pan]
  pot: [saucepan]
  shaker: [salt shaker, pepper shaker]
  bottle: [wine bottle, water bottle, beer bottle, soda bottle, baby bottle, spray bottle, ketchup bottle]
  vase: [flower vase]
  box: [pizza box, tissue box, toolbox]
  basket: [laundry basket, picnic basket]
  trash can: [wastebasket, trash bin, recycling bin]
  packaging: [package, packet, wrapper, foil, wax paper, plastic wrap]
  frisbee: [flying disc, flying disk]
  skateboard: [longboard]
  play equipment: [slide, swing, swing set, seesaw, trampoline, carousel, ferris wheel]
  umbrella: [parasol, beach umbrella, patio umbrella]
  backpack: [book bag, knapsack]
  suitcase: [briefcase]
  scissors: [shears]
  hardware: [hook, pin, clip, screw, bolt, nail, lock, plug, rod, magnet]
  weapon: [gun, sword]
  cleaning tool: [broom, mop, plunger, sponge, toilet brush, detergent]
  toiletry: [toothbrush, soap, toothpaste, shampoo, conditioner, lotion, mouthwash, deodorant, perfume, razor, comb,
    hairbrush, floss, tissue, makeup]
  makeup: [lipstick, nail polish]
  soap: [hand soap, dish soap]
  toothbrush: [electric toothbrush]
  hair drier: [blow dryer]
  dispenser: [soap dispenser, towel dispenser]
  holder: [toothbrush holder, toilet paper holder, candle holder, napkin holder, knife block]
  rack: [towel rack, towel bar, bike rack, dish rack, wine rack, pot rack, spice rack, luggage rack]
  stationery: [pen, pencil, marker, crayon, ruler, stapler, tape, eraser, glue, envelope, folder, binder, clipboard,
    notepad, mouse pad]
  reading matter: [menu, map, calendar, card, business card, postcard, ticket, receipt, note, sticky note, document,
    brochure, page]
  book: [textbook, cookbook, novel]
  money: [coin, cash, credit card]
  medicine: [pill]
  bedding: [blanket, pillow, sheet, bed sheet, pillowcase, duvet, sleeping bag]
  pillow: [throw pillow, cushion]
  linen: [placemat, table runner, rag, oven mitt, doily]
  towel: [hand towel, bath towel, beach towel, dish towel, washcloth]
  mat: [bath mat, doormat]
  rug: [area rug]
  lamp: [table lamp, desk lamp, floor lamp]
  fan: [ceiling fan]
  cord: [power cord, extension cord]
  candle: [birthday candle]
  baby gear: [pacifier, playpen]
  walking aid: [cane, crutch]
  pet gear: [leash, cage, birdcage, feeder, bird feeder, birdhouse, bird bath, litter box, kennel, pet bed, dog bed,
    cat bed]
  natural object: [log, nest, shell, seashell, bone, skull, pine cone, driftwood, coal, poop]
  merchandise: [product, pottery]
  cargo: [freight, load]
  trash: [garbage]
  sink: [basin, kitchen sink, bathroom sink, pedestal sink]
  pole: [telephone pole, utility pole, light pole, flagpole, signpost]
  street light: [lamp post, lamppost, light post]
  traffic light: [walk signal, crosswalk signal, pedestrian signal]
  potted plant: [house plant, bonsai]
  footwear: [shoe]
  headwear: [hat, veil, turban, headscarf]
  swimsuit: [bikini, swim trunks]
  underwear: [bra]
  robe: [bathrobe]
  sweater: [cardigan]
  vest: [safety vest]
  suit: [tuxedo, business suit]
  dress: [gown, wedding dress]
  boot: [ski boot, cowboy boot, rain boot]
  cap: [baseball cap, ball cap, baseball hat]
  helmet: [hard hat]
  baseball glove: [baseball mitt]
  jewelry: [necklace, bracelet, ring, earring, pendant, piercing, crown, tiara]
  ring: [wedding ring]
  protective gear: [knee pad, elbow pad, shin guard, chest protector, face mask, safety gear]
  tower: [bell tower, control tower, water tower]
  tree: [palm tree, palm, pine, pine tree, oak, oak tree, maple, evergreen, willow]
  bush: [shrub, hedge]
  grass: [lawn]
  field: [baseball field, soccer field, football field, baseball diamond, infield, outfield, pasture, meadow,
    grassland]
  court: [tennis court, basketball court]
  water: [body of water, stream, creek, canal, bay, puddle, pool, swimming pool, waterfall]
  rock: [boulder, pebble]
  mountain: [mountain range]
  hill: [hillside]
  street: [highway, freeway, roadway, avenue, alley, intersection]
  fence: [chain link fence, picket fence]
  stairs: [staircase, stairway]
  railing: [handrail, guardrail, banister]
  cloud: [cumulus]
  counter: [kitchen counter, kitchen island]
  hair: [hairstyle, haircut, hairdo, braid, pigtail, bangs, dreadlocks]
  beard: [goatee]
  finger: [thumb]

synonyms:
  fence: [fencing]
  carpet: [carpeting]
  picture: [photo, photograph]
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
  mother: [mom]
  suspenders: [suspender]
  tongs: [tong]
  father: [dad]
  grandmother: [grandma]
  grandfather: [grandpa]
  teenager: [teen]
  everyone: [everybody]
  police officer: [cop]
  goalie: [goalkeeper]
  rabbit: [bunny]
  seagull: [gull]
  rhinoceros: [rhino]
  hippopotamus: [hippo]
  pickup: [pickup truck, pick up truck]
  fire truck: [firetruck, fire engine]
  double decker: [double decker bus]
  taxi: [taxi cab, taxicab]
  limousine: [limo]
  atv: [four wheeler]
  rowboat: [row boat]
  sailboat: [sail boat]
  fries: [french fries, french fry]
  ketchup: [catsup]
  mayonnaise: [mayo]
  omelet: [omelette]
  chili: [chile]
  nightstand: [night stand, bedside table]
  bookshelf: [book shelf]
  tablecloth: [table cloth]
  placemat: [place mat]
  cutting board: [chopping board]
  kettle: [tea kettle]
  teapot: [tea pot]
  bucket: [pail]
  vacuum: [vacuum cleaner]
  fire extinguisher: [extinguisher]
  light bulb: [bulb, lightbulb]
  mouse pad: [mousepad]
  hairbrush: [hair brush]
  disc: [disk]
  bow tie: [bowtie]
  tuxedo: [tux]
  swimsuit: [bathing suit, swim suit]
  watch: [wristwatch, wrist watch]
  mustache: [moustache]
  windowsill: [window sill, sill]
  ski lift: [chairlift, chair lift]
  parking lot: [car park]

# The word that a person would use for a class, where its dataset name is not that word.
spoken: {sports ball: ball, dining table: table, hair drier: hair dryer}

# What annotators and detectors put in a class, though few people would call it by that name.
covers: {tv: [monitor]}

plurals:
  {person: people, man: men, woman: women, gentleman: gentlemen, child: children, sheep: sheep, deer: deer,
   fish: fish, goose: geese, mouse: mice, computer mouse: computer mice, knife: knives, leaf: leaves, calf: calves,
   shelf: shelves, scarf: scarves, foot: feet, tooth: teeth, hoof: hooves, tomato: tomatoes, potato: potatoes,
   skis: skis, scissors: scissors, pants: pants, shorts: shorts, jeans: jeans, glasses: glasses,
   broccoli: broccoli, aircraft: aircraft, luggage: luggage,
   fireman: firemen, policeman: policemen, policewoman: policewomen, businessman: businessmen,
   businesswoman: businesswomen, fisherman: fishermen, cameraman: cameramen, baseman: basemen, snowman: snowmen,
   wife: wives, wolf: wolves, loaf: loaves, bookshelf: bookshelves, book shelf: book shelves, headscarf: headscarves,
   butter knife: butter knives, steak knife: steak knives, pocket knife: pocket knives, ox: oxen, cactus: cacti,
   mango: mangoes, cherry tomato: cherry tomatoes, sweet potato: sweet potatoes, mashed potato: mashed potatoes,
   baked potato: baked potatoes, body of water: bodies of water, stomach: stomachs, cattle: cattle, moose: moose,
   bison: bison, goldfish: goldfish, jellyfish: jellyfish}

# Classes that cannot follow "a" or "how many".
uncountable: [broccoli, skis, scissors]

# Words for several of a class. Two of them are not two masks.
groups: [crowd, family, couple, team, audience, crew, gang, staff, police, herd, flock]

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
  # Vehicles.
  - [ambulance, rv, camper, camper van, tanker, trailer, tractor, truck]
  - [forklift, bulldozer, excavator, plow, crane, tank, truck]
  - [cab, wagon, buggy, golf cart, mustang, ambulance, car]
  - [rv, camper, camper van, coach, trolley, bus]
  - [trolley, coach, wagon, train]
  - [atv, snowmobile, cycle, motorcycle]
  - [cycle, bicycle]
  - [helicopter, blimp, drone, airplane]
  - [parasail, dragon, kite]
  - [buoy, boat]
  - [toy car, car]
  - [toy truck, truck]
  - [toy train, model train, train]
  - [toy plane, model airplane, airplane]
  - [toy boat, boat]
  # People and their likenesses.
  - [statue, sculpture, figurine, figure, mannequin, person]
  - [doll, action figure, puppet, snowman, robot, person]
  - [mascot, angel, ghost, devil, monster, person]
  - [boxer, walker, runner, coach, server, camper, fan, person]
  # Animals and their likenesses.
  - [herd, yak, bison, moose, elk, wildebeest, cow]
  - [herd, flock, llama, alpaca, gazelle, impala, sheep]
  - [herd, mule, moose, elk, llama, mustang, horse]
  - [rocking horse, carousel, statue, sculpture, horse]
  - [herd, elephant]
  - [herd, zebra]
  - [herd, giraffe]
  - [flock, crane, rubber duck, bird]
  - [wolf, fox, boxer, dog]
  - [leopard, cheetah, raccoon, cat]
  - [cub, gorilla, koala, bear]
  - [stuffed toy, plush toy, doll, puppet, mascot, teddy bear]
  # Furniture and fittings.
  - [wheelchair, stroller, car seat, bean bag, footstool, chair]
  - [bleacher, swing, bench]
  - [futon, bean bag, couch]
  - [mattress, crib, playpen, futon, hammock, bed]
  - [sheet, bed sheet, pillowcase, duvet, sleeping bag, bed]
  - [pet bed, dog bed, cat bed, bed]
  - [placemat, table runner, tv stand, podium, dining table]
  - [vanity, drain, tap, sink]
  - [bidet, toilet]
  - [freezer, vending machine, cooler, refrigerator]
  - [grill, dishwasher, toaster oven, oven]
  - [toaster oven, microwave]
  - [toaster oven, toaster]
  - [dryer, hair drier]
  # Devices and print.
  - [ipod, mp3 player, calculator, landline, pay phone, cell phone]
  - [console, joystick, calculator, remote]
  - [notebook, laptop]
  - [pc, desktop, desktop computer, tv]
  - [pc, desktop, desktop computer, laptop]
  - [pc, desktop, desktop computer, keyboard]
  - [notebook, notepad, binder, folder, menu, brochure, page, book]
  - [gauge, scale, big ben, clock]
  - [signal, traffic light]
  - [road sign, traffic sign, yield sign, one way sign, parking sign, speed limit sign, warning sign, signage,
    street sign, signpost, stop sign]
  - [bollard, pump, fire hydrant]
  # Containers, and what they hold.
  - [shampoo, conditioner, lotion, mouthwash, deodorant, perfume, toothpaste, tube, bottle]
  - [detergent, medicine, dispenser, glue, nail polish, fire extinguisher, bottle]
  - [condiment, seasoning, shaker, bottle]
  - [jug, thermos, flask, carafe, canister, carton, bottle]
  - [soda can, beer can, tin can, tin, bottle]
  - [soda can, beer can, tin can, jug, thermos, canister, cup]
  - [straw, toothbrush holder, yogurt, sundae, candle holder, cup]
  - [cereal, oatmeal, granola, yogurt, pudding, ice cream, popcorn, bowl]
  - [soup, stew, curry, chili, salad, pasta, rice, stir fry, casserole, bowl]
  - [dip, salsa, sauce, dressing, coleslaw, pet food, bowl]
  - [chip, potato chip, nachos, dumpling, mashed potato, seafood, sour cream, bowl]
  - [coffee pot, trophy, cup]
  - [platter, colander, bowl]
  - [urn, jug, carafe, trophy, watering can, planter, flower pot, pottery, centerpiece, vase]
  - [planter, flower pot, wreath, cactus, fern, succulent, bamboo, vine, ivy, christmas tree, centerpiece,
    potted plant]
  - [duffel bag, messenger bag, baggage, saddlebag, pack, carrier, sack, backpack]
  - [shopping bag, tote, tote bag, messenger bag, duffel bag, fanny pack, pouch, wallet, handbag]
  - [plastic bag, paper bag, sack, baggage, handbag]
  - [duffel bag, baggage, case, carrier, luggage cart, suitcase]
  # Food.
  - [burrito, taco, quesadilla, calzone, french toast, biscuit, croissant, sandwich]
  - [sausage, burrito, taco, hot dog]
  - [quiche, calzone, flatbread, quesadilla, lasagna, omelet, tortilla, dough, pie, pizza]
  - [brownie, tart, pancake, waffle, pudding, quiche, biscuit, cake]
  - [pretzel, onion ring, biscuit, cookie, donut]
  - [cauliflower, kale, brussels sprout, broccoli]
  - [sweet potato, radish, carrot]
  - [grapefruit, lime, mango, apricot, pumpkin, cantaloupe, orange]
  - [pear, plum, mango, pomegranate, cherry, apple]
  - [plantain, banana]
  # Tools and equipment.
  - [ladle, whisk, spatula, spoon]
  - [tongs, skewer, fork]
  - [cutter, pizza cutter, cake server, peeler, sword, blade, knife]
  - [pliers, tongs, cutter, scissors]
  - [brush, hairbrush, razor, toothbrush]
  - [boogie board, paddle board, wakeboard, surfboard]
  - [sled, wakeboard, snowboard]
  - [disc, frisbee]
  - [golf club, hockey stick, stick, baseball bat]
  - [paddle, tennis racket]
  - [lanyard, tie]

parts:
  person: [hair, head, face, eye, nose, mouth, ear, neck, arm, hand, finger, leg, foot, knee, shoulder, wrist, lap,
    tooth, beard, mustache, tattoo, ponytail, lip, tongue, skin, body, chest, waist, hip, belly, stomach, butt,
    torso, elbow, forearm, ankle, thigh, toe, heel, palm, fist, nail, fingernail, toenail, chin, cheek, forehead,
    eyebrow, eyelash, facial hair, smile, freckle, wrinkle, muscle, limb, bun, sweat, collar, lapel, cuff, zipper,
    shoelace, lace, buckle, strap]
  animal: [head, face, eye, nose, mouth, ear, neck, leg, foot, tail, paw, fur, tongue, horn, tusk, trunk, mane, beak,
    wing, feather, hoof, whisker, stripe, spot, tooth, body, chest, belly, stomach, butt, shoulder, knee, toe, claw,
    talon, nail, snout, muzzle, nostril, chin, forehead, eyebrow, eyelash, lip, hair, skin, fleece, antler, udder,
    hump, fin, bill, limb, muscle, marking, patch, dot]
  vehicle: [wheel, tire, headlight, windshield, door, window, engine, wing, tail, license plate, handlebars, sail,
    roof, stripe, propeller, body, bumper, fender, hood, trunk, grille, grill, hubcap, rim, brake, taillight,
    tail light, brake light, turn signal, side mirror, rearview mirror, wiper, windshield wiper, steering wheel,
    dashboard, seat belt, exhaust, exhaust pipe, motor, gas tank, tank, antenna, siren, cab, compartment, mud flap,
    decal, paint, paint job, rust, dent, cargo, luggage rack]
  teddy bear: [head, face, eye, nose, ear, paw, fur, body, arm, leg, foot, mouth, neck, belly, tag]
  clothing: [sleeve, sole, hood, pocket, stripe, button, collar, lapel, cuff, zipper, shoelace, lace, buckle, strap,
    heel, brim, band, patch, dot]
  toilet: [lid, toilet seat, toilet lid, handle, toilet bowl, toilet tank, tank, flusher, rim]
  appliance: [door, handle, knob, burner, dial, drawer, control, control panel, ice maker, oven door]
  device: [screen, button, key, keypad, lens, control, antenna, jack, port, icon, battery, sticker]
  pizza: [topping, crust, cheese, sauce, meat, chicken, tomato, onion, pepper, mushroom, olive, spinach, pineapple,
    herb, garlic, artichoke, arugula, egg, shrimp, dough, pizza crust]
  dessert: [icing, frosting, sprinkles, glaze, filling, topping, layer, tier, crust, chocolate, caramel, candy, nut,
    coconut, berry, cherry, whipped cream, sugar, powdered sugar, cinnamon, vanilla, jelly, crumb]
  clock: [face, hand, clock face, hour hand, minute hand, second hand, dial, pendulum, numeral, roman numeral]
  bike: [handlebar, kickstand, pedal, spoke, sidecar, saddlebag, bell]
  aircraft: [cockpit, fuselage, landing gear, nose, fin, tail fin, rudder, rotor, blade]
  boat: [mast, hull, deck, cabin, rudder, bow, stern, anchor]
  train: [smokestack, chimney, bell]
  truck: [truck bed, tailgate, plow]
  refrigerator: [freezer, magnet]
  laptop: [laptop screen, touchpad, trackpad, computer screen, lid]
  tv: [tv screen, television screen, computer screen]
  sandwich: [bread, cheese, meat, chicken, turkey, tuna, egg, lettuce, tomato, onion, pickle, cucumber, avocado,
    pepper, sauce, condiment, butter, coleslaw, sauerkraut, sesame seed, seed, crust, filling, topping, toothpick]
  hot dog: [bread, sausage, meat, bacon, cheese, chili, onion, pickle, tomato, pepper, sauerkraut, coleslaw,
    condiment, sauce, poppy seed, seed, topping]
  hamburger: [bun, patty, cheese, bacon, lettuce, tomato, onion, pickle, condiment, sauce, sesame seed, topping]
  cake: [cake topper, fondant, figurine]
  donut: [hole, dough]
  fruit: [peel, rind, skin, stem, seed, core, sticker]
  banana: [banana peel]
  broccoli: [floret, stalk, stem]
  carrot: [stem]
  plant: [stem, stalk, petal, bud, thorn]
  vase: [rim, handle, stem]
  tableware: [handle, rim]
  knife: [blade]
  scissors: [blade, handle]
  toothbrush: [bristle, handle]
  bottle: [bottle cap, cork, lid, label, neck, nozzle]
  wine glass: [stem]
  sink: [tap, drain, knob, handle, pedestal]
  furniture: [leg, drawer, knob, handle]
  seat: [armrest, backrest, arm, cushion, slat, plank, upholstery]
  bed: [headboard, footboard, bed frame, bedpost, mattress]
  bag: [strap, zipper, handle, pocket, buckle, wheel, tag, luggage tag, sticker, compartment]
  umbrella: [handle, spoke]
  tie: [knot, tie clip, stripe, dot]
  kite: [string, tail, streamer]
  board: [fin, deck, wheel, binding, sticker]
  skis: [binding]
  tennis racket: [string, grip, handle]
  baseball bat: [grip, handle]
  fire hydrant: [nozzle, valve, bolt, paint, rust]
  parking meter: [coin slot, slot, dial, sticker]
  sign: [arrow, sticker]
  traffic light: [arrow]
  book: [page, cover, spine]
  lamp: [lampshade, lamp shade]
  fan: [blade]
  tree: [trunk, bark, limb]
  building: [roof, window, door, chimney, steeple, dome, shutter]

worn:
  person: [clothing, glasses, sunglasses, goggles, watch, necklace, bracelet, ring, earring, wristband, mask,
    jewelry, protective gear, makeup, lanyard, badge, name tag, sweatband, armband, sash, wig, hair tie, hair clip,
    brace, bandage, headphones, pacifier, harness, pad, bead]
  animal: [collar, harness, saddle, bridle, halter, rein, bit, blinders, stirrup, saddle blanket, horseshoe, ear tag,
    tag, bell, cowbell]
  teddy bear: [clothing, ribbon, bow]

# Parts of the setting. They have no mask, and vanish with the scene.
scenery: [wall, floor, ceiling, carpet, tile, counter, ground, grass, field, sky, cloud, tree, bush, leaf, branch,
  water, ocean, lake, river, pond, wave, sand, snow, dirt, rock, stone, mountain, hill, street, sidewalk, tracks,
  runway, court, turf, fence, building, bridge, platform, ramp, stairs, balcony, canopy, awning, graffiti,
  power line, light, hay, curb, dock, railing,
  land, terrain, landscape, horizon, skyline, slope, ski slope, cliff, valley, cave, island, dune, peak, shore,
  shoreline, coast, sea, riverbank, tide, surf, ripple, splash, foam, ice, mud, soil, gravel, mulch, moss,
  vegetation, foliage, greenery, crop, stump, tree trunk, twig, bark, footprint,
  path, pathway, trail, walkway, boardwalk, crosswalk, lane, bike lane, driveway, median, parking lot, parking space,
  parking spot, tarmac, asphalt, cement, cobblestone, manhole, manhole cover, gutter, rail, railroad, railway,
  railroad tracks, railroad crossing, tunnel, overpass, pier, bus stop, line, mound, base, baseline, dugout,
  bleacher, goal, half pipe, ski lift, lift, stage, enclosure, corral, gate, fence post, barbed wire, structure,
  scaffolding,
  roof, rooftop, window, door, doorway, entrance, exit, windowsill, pane, shutter, ledge, arch, archway, column,
  pillar, beam, chimney, steeple, spire, dome, facade, storefront, porch, patio, deck, terrace, fire escape, step,
  escalator, elevator, stall, cubicle, closet, mantle, mantel, backsplash, baseboard, wallpaper, hardwood, linoleum,
  panel, solar panel, plank, slat, pipe, skylight, shower door, mural, pedestal, hole, crack, stain,
  sun, moon, star, rainbow, sunlight, sunshine, glare, shadow, reflection, smoke, steam, fog, mist, dust, fire,
  flame, firework, contrail, bubble]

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

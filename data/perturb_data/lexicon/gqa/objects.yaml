# The names in GQA's programs and scene graphs. Nouns are singular. docs/gqa.md explains the sections.
gqa:
  categories:
    person: [male, female, child, adult, athlete, worker, group, biker, cyclist, customer, shopper, guest, visitor,
      tourist, passenger, pedestrian, spectator, student, parent, driver]
    male: [man, boy, father, son, cowboy, policeman, fisherman, waiter]
    female: [woman, girl, mother, daughter, waitress]
    child: [boy, girl, baby, toddler]
    adult: [man, woman]
    athlete: [player, skateboarder, skater, skier, snowboarder, surfer, swimmer, jockey]
    player: [batter, catcher, pitcher, baseball player, soccer player, tennis player]
    worker: [baker, bartender, chef, coach, employee, engineer, farmer, officer, performer, photographer, pilot,
      soldier, umpire, vendor, bus driver]
    officer: [policeman]
    group: [audience, couple, crowd, family, team]
    animal: [bird, insect, bear, cat, dog, cow, sheep, horse, alligator, antelope, bison, boar, camel, cheetah,
      crab, deer, dinosaur, dolphin, donkey, dragon, elephant, fish, frog, giraffe, goat, gorilla, hippo, kangaroo,
      leopard, lion, lizard, lobster, monkey, moose, octopus, pig, rabbit, rhino, seal, shark, snail, snake,
      squirrel, tiger, turtle, whale, wolf, zebra, herd, chicken]
    bird: [duck, eagle, flamingo, goose, ostrich, owl, parrot, peacock, penguin, pigeon, seagull, swan]
    insect: [bee, beetle, bug, butterfly, dragonfly, spider]
    bear: [panda, panda bear, polar bear]
    cat: [kitten]
    dog: [poodle, puppy]
    cow: [bull, calf]
    sheep: [lamb]
    plant: [flower, tree, bush, cactus, grass, hay, hedge, moss, seaweed, vine, weed]
    flower: [blossom, daisy, hibiscus, lavender, lily, orchid, rose, sunflower, wildflower]
    tree: [oak tree, palm tree, pine tree]
    vehicle: [car, bus, truck, train, van, bicycle, motorcycle, scooter, aircraft, watercraft, ambulance, carriage,
      cart, shuttle, tractor, trailer, wagon, wheelchair, stroller]
    car: [jeep, minivan, suv, taxi]
    bus: [school bus]
    truck: [fire truck, food truck]
    train: [locomotive, train car]
    aircraft: [airplane, helicopter]
    watercraft: [boat]
    boat: [canoe, sailboat, ship]
    clothing: [shirt, pants, coat, hat, dress, suit, apron, bikini, costume, garment, glove, jumpsuit, kimono,
      outfit, pajamas, robe, shorts, skirt, snowsuit, sock, sweater, sweatshirt, swimsuit, trunks, underwear,
      uniform, vest, wetsuit, jacket, cap]
    shirt: [blouse, dress shirt, jersey, polo shirt, t-shirt, tank top, undershirt]
    pants: [jeans, leggings, snow pants]
    coat: [lab coat, raincoat]
    jacket: [blazer, life jacket, safety jacket]
    hat: [cap, chef hat, cowboy hat]
    dress: [gown]
    footwear: [shoe, boot, sandal, flip flop, heel]
    shoe: [athletic shoe, sneaker, snow shoe]
    boot: [riding boot, snow boot]
    accessory: [jewelry, glasses, bandana, belt, cane, collar, crown, face mask, goggles, headband, mask, scarf,
      tie, umbrella, watch, wristband, wig, hair clip]
    jewelry: [bead, bracelet, earring, necklace, ring]
    glasses: [eye glasses, sunglasses]
    watch: [pocket watch, wristwatch]
    umbrella: [beach umbrella]
    bag: [backpack, briefcase, handbag, luggage, pouch, purse, sack, shopping bag, suitcase, trash bag, wallet]
    furniture: [table, chair, bed, couch, desk, cabinet, shelf, bookcase, bar stool, closet, cupboard, drawer,
      dresser, entertainment center, nightstand, ottoman, tv stand, wardrobe]
    table: [coffee table, dining table, end table, picnic table, side table]
    chair: [armchair, beach chair, folding chair, office chair]
    desk: [computer desk]
    cabinet: [medicine cabinet]
    shelf: [bookshelf]
    appliance: [oven, stove, air conditioner, blender, coffee maker, cooker, dishwasher, dryer, food processor,
      hand dryer, heater, ice maker, microwave, mixer, radiator, refrigerator, rice cooker, toaster, vacuum,
      washing machine]
    oven: [pizza oven, toaster oven]
    stove: [gas stove]
    device: [computer, phone, camera, controller, monitor, calculator, charger, computer mouse, console, dvd player,
      earphones, hard drive, headphones, ipod, keyboard, microphone, printer, projector, radio, remote control,
      router, screen, speaker, tablet, television, wii]
    computer: [desktop computer, laptop]
    phone: [cell phone]
    camera: [video camera]
    controller: [game controller, wii controller, xbox controller]
    food: [fruit, vegetable, meat, baked good, dessert, fast food, seafood, cheese, nut, sauce, salad, meal,
      appetizer, broth, burrito, butter, candy, cereal, chocolate, coconut, coleslaw, cracker, cream, dip, dumpling,
      egg, granola, guacamole, honey, hummus, macaroni, marshmallow, mashed potatoes, mushroom, noodle, oatmeal,
      omelette, pancake, pasta, peanut butter, popcorn, potato chip, chocolate chip, ravioli, rice, sandwich, snack,
      soup, stew, sushi, syrup, taco, toast, french toast, tofu, tortilla, whipped cream, yogurt, cat food,
      dog food, topping]
    fruit: [berry, apple, banana, cherry, citrus, grape, grapefruit, kiwi, mango, melon, orange, papaya, peach,
      pear, pineapple, pomegranate, raisin, tangerine, watermelon, lemon, lime]
    berry: [blackberry, blueberry, cranberry, raspberry, strawberry]
    vegetable: [herb, artichoke, asparagus, avocado, bean, beet, broccoli, cabbage, carrot, cauliflower, celery,
      chickpea, chili, corn, cucumber, eggplant, garlic, lettuce, olive, onion, pea, pepper, pickle, potato,
      pumpkin, spinach, squash, sweet potato, tomato, zucchini]
    herb: [basil, mint, parsley]
    meat: [bacon, beef, chicken, chicken breast, ham, meatball, pepperoni, pork, rib, roast beef, sausage, steak,
      turkey]
    seafood: [fish, shrimp]
    fish: [salmon, tuna]
    baked good: [bread, bagel, biscuit, bun, casserole, croissant, donut, muffin, pastry, pie, pretzel, waffle]
    bread: [bread loaf, flatbread, loaf, pita]
    dessert: [cake, brownie, cookie, cupcake, fudge, ice cream, pudding]
    cake: [cake slice, cheesecake]
    fast food: [pizza, hamburger, fries, hot dog, onion ring]
    pizza: [pizza pie, pizza slice]
    hamburger: [cheeseburger]
    cheese: [cream cheese, feta cheese, mozzarella, parmesan cheese]
    nut: [almond, peanut, pecan, pistachio, walnut]
    sauce: [dressing, gravy, ketchup, mayonnaise, mustard, pesto, salad dressing, tomato sauce]
    salad: [pasta salad, potato salad]
    meal: [breakfast, dinner, lunch]
    topping: [frosting, garnish, glaze, icing, sprinkle]
    drink: [alcohol, cappuccino, coffee, juice, lemonade, milk, milkshake, smoothie, soda, tea]
    alcohol: [beer, champagne, liquor, wine]
    tableware: [cup, plate, bowl, glass, utensil, dish, saucer, tray, napkin, placemat]
    cup: [coffee cup, mug]
    mug: [beer mug, coffee mug]
    glass: [water glass, wine glass]
    tray: [pizza tray, serving tray]
    utensil: [chopstick, fork, knife, spoon, silverware]
    cooking utensil: [pan, pot, baking sheet, can opener, cutting board, grater, kettle, ladle, mixing bowl,
      pizza cutter, rolling pin, spatula, tongs, whisk]
    pan: [baking pan, cake pan, frying pan, pizza pan, skillet, wok]
    pot: [coffee pot, cooking pot, tea pot]
    kettle: [tea kettle]
    container: [box, jar, basket, canister, crate, package, food container, bucket]
    box: [bread box, cereal box, lunch box, pizza box, tissue box]
    bottle: [beer bottle, ketchup bottle, mustard bottle, shampoo bottle, soap bottle, soda bottle, spray bottle,
      water bottle, wine bottle]
    can: [beer can, soda can, spray can]
    toy: [stuffed animal, action figure, balloon, doll, lego, robot, rubber duck, toy car]
    stuffed animal: [stuffed dog, teddy bear]
    sporting equipment: [ball, bat, racket, baseball mitt, frisbee, helmet, kite, knee pad, paddle, skateboard, ski,
      snowboard, surfboard]
    ball: [baseball, football, soccer ball, tennis ball]
    instrument: [drum, guitar, piano, trumpet]
    weapon: [gun, rifle, spear, sword]
    tool: [hammer, pliers, scissors, broom, ladder]
    office supplies: [binder, envelope, eraser, marker, notebook, notepad, paper, pen, pencil, stapler, tape]
    toiletries: [comb, hairbrush, lipstick, shampoo, soap, toothbrush, toothpaste, toilet paper, tissue]
    bedding: [bedspread, blanket, comforter, pillow, pillowcase, sheet]
    towel: [bath towel, dish towel, hand towel, kitchen towel, paper towel]
    curtain: [drape, shower curtain]
    lamp: [desk lamp, floor lamp, table lamp]
    light fixture: [lamp, ceiling light, chandelier, light bulb, sconce, street light]
    clock: [alarm clock]
    sign: [parking sign, stop sign, street sign, traffic sign]
    pole: [telephone pole, post]
    decoration: [artwork, bouquet, candle, figurine, ornament, painting, picture, poster, sculpture, statue, vase]
    fixture: [bathtub, faucet, fireplace, shower, sink, toilet, urinal, outlet, light switch, mirror, fan, blind,
      rug, mat, counter]
    building: [tower, apartment building, barn, cabin, castle, cathedral, church, factory, house, lighthouse,
      palace, skyscraper, temple]
    tower: [bell tower, clock tower]
    thing: [bench, book, cone, fence, fire hydrant, flag, gate, mailbox, parking meter, traffic light, trash can,
      tent, magazine, newspaper, rock, stone, log, stick, pipe, rope, wire, cord, cable, chain, net, cage, hose,
      flower pot, planter, tablecloth, seat, frame, dispenser, brush, cooler, grill]
    part: [body part, door, window, roof, chimney, wheel, tire, windshield, license plate, propeller, sail, cockpit,
      steering wheel, headboard, lamp shade, lid, toilet seat, toilet lid, toilet bowl, toilet tank, cabinet door,
      door frame, window frame, branch, leaf, twig, tree trunk, tree branch, pocket, shoe lace, crust, clock hand,
      marking]
    marking: [arrow, character, drawing, graffiti, label, letter, logo, number, spot, sticker, symbol, tag, word,
      star, paint]
    body part: [arm, beak, beard, ear, eye, face, feather, finger, foot, fur, hair, hand, head, horn, leg, lip,
      mane, mouth, mustache, neck, nose, paw, skin, tail, thumb, tongue, tooth, trunk, waist, wing, wool, wrist]
    scenery: [air, ceiling, cloud, dirt, floor, carpet, fog, grass, gravel, ground, hill, hillside, ice, mountain,
      mud, path, pavement, platform, road, roadside, roadway, runway, sand, sidewalk, sky, smoke, snow, stairs,
      step, staircase, sun, tile, train tracks, walkway, wall, wallpaper, water, crosswalk, deck, bridge, building]
  synonyms:
    - [man, guy, gentleman]
    - [woman, lady]
    - [male, he]
    - [female, she]
    - [person, they]
    - [bicycle, bike]
    - [airplane, plane, jet]
    - [couch, sofa]
    - [clothing, clothes]
    - [drink, beverage]
    - [counter, countertop]
    - [rabbit, bunny]
    - [hamburger, burger]
    - [teddy bear, stuffed bear]
    - [bat, baseball bat]
    - [monitor, computer monitor]
    - [microwave, microwave oven]
    - [television, tv]
    - [soda, soft drink]
    - [house, home]
    - [purse, handbag]
    - [trash can, waste basket, trash bin, garbage bin, garbage can]
    - [motorcycle, motorbike]
    - [racket, tennis racket, racquet]
    - [cell phone, cellphone, mobile phone]
    - [pants, trousers]
    - [vegetable, veggie]
    - [refrigerator, fridge]
    - [donut, doughnut]
    - [child, kid]
    - [device, gadget]
  plurals: {children: child, computer mice: computer mouse, feet: foot, geese: goose, people: person, teeth: tooth}
  anything: [_, this, it, object, place]
  # Categories too varied to ask a detector for.
  broad: [accessory, animal, appliance, baked good, bedding, container, cooking utensil, decoration, dessert,
    device, drink, fast food, fixture, food, fruit, furniture, instrument, light fixture, meal, meat,
    office supplies, sauce, seafood, sporting equipment, tableware, thing, toiletries, tool, topping, toy, utensil,
    vegetable, vehicle, weapon]
  # Whoever has one of these has several, and a graph boxes few of them.
  plentiful: [clothing, clothes, accessory, topping]
  # These are found within other places, and name the scene only when nothing else does.
  lesser_places: [display, dock, garden, hallway, lawn, path, pavement, pen, restroom, road, roadside, shore,
    sidewalk, stage, store, street, walkway]

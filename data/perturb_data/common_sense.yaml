# What grm:open takes for granted. It shapes that model's guesses, and never a label. docs/grm.md explains it.

# The names that people reach for first. A thing with a rarer name is called by the one of these that covers it.
everyday: [man, woman, boy, girl, baby,
  bear, bird, cat, cow, dog, elephant, giraffe, horse, sheep, zebra,
  airplane, bicycle, boat, bus, car, motorcycle, train, truck, van,
  backpack, bag, belt, boot, cap, coat, dress, glasses, glove, hat, helmet, jacket, jeans, necklace, pants, scarf, shirt,
  shoe, shorts, skirt, sock, suit, suitcase, sweater, tie, umbrella, vest, watch, wetsuit,
  bed, bench, cabinet, chair, couch, counter, desk, drawer, shelf, table,
  blanket, book, carpet, clock, curtain, door, lamp, mirror, napkin, painting, paper, pillow, rug, sink, teddy bear,
  toilet, towel, vase, window,
  camera, cell phone, computer mouse, controller, keyboard, laptop, microwave, monitor, oven, refrigerator,
  remote control, stove, television,
  basket, bottle, bowl, box, cup, fork, glass, knife, pan, plate, pot, spoon, tray,
  apple, banana, bread, broccoli, cake, carrot, cheese, donut, egg, hot dog, lettuce, meat, onion, orange, pepper, pizza,
  potato, rice, salad, sandwich, soup, strawberry, tomato, wine,
  ball, bat, frisbee, kite, racket, skateboard, ski, snowboard, surfboard,
  building, bush, fence, fire hydrant, flag, floor, flower, grass, hill, house, mountain, plant, platform, pole, road,
  rock, roof, sand, sidewalk, sign, sky, snow, tower, traffic light, trash can, tree, wall, water]

# Whom a detector's "person" may be.
people: [man, woman, boy, girl]

# By a relation's last word, what is never the thing that "What is he holding?" or "What is it on?" asks for.
never_the_object:
  holding: &held [person, clothing, footwear, furniture, vehicle, part, scenery, fixture]
  carrying: *held
  eating: [person, animal, clothing, footwear, furniture, vehicle, part, fixture, tableware, utensil]
  "on": &under [person, clothing, footwear, accessory, part, fruit, vegetable, drink]
  in: *under
  riding: [person, clothing, footwear, accessory, part, scenery]

# The values among which each kind of attribute is guessed. Of any other kind, such as a person's race, it says nothing.
attributes:
  material: [wood, metal, plastic, glass, brick, concrete, leather, paper, stone]
  weather: [clear, cloudy]
  location: [indoors, outdoors]
  pose: [standing, sitting, lying, walking]
  activity: [standing, sitting, lying, walking, eating, sleeping, skiing, snowboarding, surfing, skateboarding]
  sport: [baseball, soccer, tennis, skiing, snowboarding, surfing, skateboarding]
  size: [large, small]
  height: [tall, short]
  length: [long, short]
  width: [wide, narrow]
  age: [young, old]
  shape: [round, square, rectangular, triangular]
  pattern: [striped, checkered, dotted]
  cleanliness: [clean, dirty]
  openness: [open, closed]
  fullness: [empty, full]
  wetness: [dry, wet]

# What tells of each place, besides the detector's own sight of it.
places:
  kitchen: [oven, stove, refrigerator, microwave, toaster]
  bathroom: [toilet, bathtub, shower, toothbrush, sink]
  bedroom: [bed]
  living room: [couch, television, fireplace]
  dining room: [dining table]
  office: [desk, monitor, keyboard]
  restaurant: [wine glass, pizza]
  street: [car, bus, truck, traffic light, motorcycle, parking meter]
  sidewalk: [fire hydrant]
  train station: [train, platform]
  airport: [airplane, runway]
  beach: [sand, surfboard, kite]
  ocean: [surfer, surfboard]
  lake: [boat, duck]
  field: [cow, sheep, horse, zebra, giraffe, elephant, bat, frisbee]
  park: [bench, frisbee]
  skate park: [skateboard]
  forest: [bear]

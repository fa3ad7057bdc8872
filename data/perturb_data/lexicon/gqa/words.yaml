# The attributes and relations in GQA's programs and scene graphs. docs/gqa.md explains the sections.
gqa:
  attribute_types:
    color: [beige, black, blond, blue, brown, brunette, cream colored, dark, dark blue, dark brown, gold, gray,
      green, khaki, light blue, light brown, maroon, orange, pink, purple, red, silver, tan, teal, white, yellow]
    material: [aluminum, asphalt, bamboo, brass, brick, bronze, cardboard, chrome, clay, cloth, cobblestone,
      concrete, copper, cotton, crystal, denim, glass, granite, hardwood, iron, lace, leather, marble, mesh, metal,
      nylon, paper, plastic, porcelain, rock, rubber, silk, stainless steel, steel, stone, straw, styrofoam, tin,
      wicker, wire, wood, wool]
    shape: [circular, octagonal, rectangular, round, square, triangular]
    size: [giant, huge, large, little, small, tiny]
    height: [short, tall]
    length: [long, short]
    width: [narrow, wide]
    depth: [deep, shallow]
    thickness: [thick, thin]
    fatness: [fat, skinny, thin]
    weight: [heavy, light]
    age: [little, old, young]
    gender: [female, male]
    race: [asian, caucasian]
    hardness: [hard, soft]
    cleanliness: [clean, dirty, stained, tinted]
    tone: [dark, light]
    brightness: [bright, dark]
    opaqueness: [clear, opaque]
    pattern: [checkered, dotted, striped]
    texture: [coarse, fine]
    realism: [fake, real]
    density: [dense, sparse]
    orientation: [horizontal, vertical]
    company: [adidas, nike]
    flavor: [chocolate, strawberry, vanilla]
    state: [calm, choppy, rough, smooth, still, wavy]
    face expression: [angry, happy, sad, unhappy]
    pose: [bending, crouching, jumping, lying, running, sitting, standing, walking]
    activity: [brushing teeth, cooking, drinking, driving, eating, looking down, looking up, playing, pointing,
      posing, reading, resting, sleeping, staring, talking, waiting]
    sportactivity: [performing trick, riding, skateboarding, skating, skiing, snowboarding, surfing, swimming]
    sport: [baseball, soccer, tennis]
    openness: [closed, open, shut]
    fullness: [empty, full]
    wetness: [dry, wet]
    power: [off, on]
    lighting: [lit, unlit]
    sleeves: [long sleeved, short sleeved, sleeveless]
    period: [antique, modern, old fashioned, vintage]
    freshness: [fresh, rotten]
    ripeness: [ripe, unripe]
    preparation: [baked, cooked, fried, grilled, raw, roasted, steamed, toasted, uncooked]
    foliage: [bare, leafless, leafy, lush]
    terrain: [grassy, rocky, sandy, snowy]
    curvature: [crooked, curly, curved, straight]
    colorfulness: [black and white, colorful]
    paving: [paved, unpaved]
    maturity: [adult, baby]
    weather: [clear, cloudless, cloudy, foggy, overcast, partly cloudy, rainy, stormy, sunny]
    location: [indoors, outdoors]
    room: [attic, bathroom, bedroom, dining room, kitchen, living room, office, pantry]
    place: [airport, amusement park, auditorium, balcony, bus stop, intersection, lounge, pub, salon,
      shopping center, swamp, temple, backyard, bakery, beach, cafe, cafeteria, cemetery, church, city, classroom,
      coffee shop, courtyard, desert, display, dock, farm, field, forest, garage, garden, gas station, gym, hallway,
      hangar, harbor, highway, hospital, hotel, hotel room, lake, lawn, library, lobby, mall, marina, market,
      meadow, museum, ocean, orchard, park, parking lot, pasture, path, patio, pavement, pen, plain, pond, porch,
      railroad, restaurant, restroom, river, road, roadside, runway, school, sea, shop, shore, sidewalk, skate park,
      stadium, stage, station, store, street, supermarket, swimming pool, terminal, theater, town, train station,
      tunnel, village, walkway, yard, zoo]
  # Two people who look give the same value. They may not for a size, a material or what somebody is doing.
  plain_types: [name, type, hposition, vposition, color, shape, pattern, openness, sleeves, sportactivity]
  attribute_synonyms:
    - [closed, shut]
    - [round, circular]
    - [small, little, tiny]
    - [large, huge, giant]
    - [young, little]
    - [skinny, thin]
    - [clear, cloudless, sunny]
    - [cloudy, overcast]
    - [sad, unhappy]
    - [calm, still, smooth]
    - [rough, choppy, wavy]
    - [raw, uncooked]
    - [stone, rock]
    - [wood, hardwood]
    - [bare, leafless]
  comparatives:
    younger: [baby, toddler, child, young, adult, old, elderly]
    older: [elderly, old, adult, young, child]
    larger: [giant, huge, large, small, little, tiny]
    smaller: [tiny, little, small, large, huge, giant]
    taller: [tall, short]
    longer: [long, short]
    shorter: [short, tall, long]
    higher: [high, low]
    lower: [low, high]
    healthier: [healthy, fruit, vegetable, salad, nut, meat, baked good, fast food, dessert, candy, unhealthy]
    less healthy: [unhealthy, candy, dessert, fast food, baked good, meat, nut, salad, vegetable, fruit, healthy]
  relation_synonyms:
    - [near, next to, beside, by, close to, alongside]
    - [on, on top of]
    - [under, underneath, below, beneath]
    - [above, over]
    - [in, inside, within]
    - [holding, holding onto]
    - [riding, riding on]
    - [looking at, watching, staring at, observing]
    - [sitting on, sitting on top of, sitting atop]
    - [standing on, standing on top of]
    - [lying on, lying on top of]
    - [hanging from, hang from, hanging off]
    - [hanging on, hung on]
    - [covered by, covered in, covered with]
    - [sitting beside, sitting next to, sitting by, sitting near]
    - [standing beside, standing next to, standing by, standing near]
  converses:
    - [to the left of, to the right of]
    - [in front of, behind]
    - [above, below]
    - [over, under]
    - [near, near]
    - [next to, next to]
    - [beside, beside]
    - [wearing, worn on]
    - [covering, covered by]
    - [surrounding, surrounded by]
    - [pulling, pulled by]
    - [pushing, pushed by]
    - [following, followed by]
    - [contain, inside]
    - [larger than, smaller than]
    - [taller than, shorter than]
  relation_answers: {to the left of: left, to the right of: right, in front of: front}
  # Many things stand in these to any object, and a graph lists few of them.
  loose_relations: [above, behind, below, beside, by, close to, in front of, near, next to, to the left of,
    to the right of]
  # A thing stands in these to one other at a time, so "What is it sitting on?" has one answer.
  single_relations: [on, on top of, in, inside, holding, carrying, riding, riding on, sitting on, sitting in,
    sitting on top of, standing on, lying on, lying in, eating, driving, flying, pulling, swinging, throwing,
    catching, hitting, cutting, reading, talking on]
  # These hold only between things that touch.
  contacts: [of, on, on top of, in, inside, holding, holding onto, carrying, wearing, riding, riding on, sitting on,
    sitting in, sitting on top of, standing on, standing in, lying on, lying in, leaning on, hanging on, covering,
    covered by, covered in, contain, filled with, topped with, touching, attached to, eating, driving]
  attachments: [of, wearing, worn on, worn around, holding, holding onto, carrying, riding, riding on, attached to,
    painted on, printed on, sewn on, with, contain, filled with, full of, topped with, covered in, covered with]

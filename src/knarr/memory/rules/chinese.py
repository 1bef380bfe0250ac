"""Decides whether a Chinese clause will still be true, and worth knowing, after the conversation.

Chinese marks no tense, so the signs are aspect particles, words of time and scope, and verbs that describe a state.
"""

import re

from knarr.memory import speech
from knarr.memory.instructions import instructions_in
from knarr.memory.patterns import either
from knarr.memory.rules.reading import Reading, Setting, Slot, day_named


def _words(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_FILLER = _words("""
    另外 还有(?=，) 对了 但是 不过 好的 注意 其实 顺便[说提]一?[下句] [更纠]正一?下? 补充一?[下点句] 提醒一下
    说一下 不对 错了 嗯 哦 请?记住 记一下 记得(?=，) 谢谢 你好 不好意思 好消息 备注
""")
FILLERS = either(rf"(?:{_FILLER}[\s,:，：！]*)*")
_ASKING = _words("你?能 你?可以(?!叫) 请?帮 请问 麻烦 给我 有什么 有没有 怎么 你觉得 然后 你?推荐 我?想 该")
BREAKS = either(r"[；;] ?", rf"[，,] ?(?={_ASKING}|[^，,]{{0,40}}[？?吗呢]\W{{0,2}}$)")
OPENINGS = either(r"[，：,] ?")
UNREAL = either(
    _words("""
        如果(?!你) 假如 假设 要是 假装 万一 也许 或许 可能 好像 据说 听说 想象 比如说 开玩笑 告诉我(?=.{4}) 估计
        说不定
    """),
    r"(?:[他她们事板人]|老师|文档[里上]?|网上|朋友)(?:说|写[着道]|觉得|认为)",
)
_QUESTION = either(
    r"[?？]\W{0,3}$|[吗呢么]\W{0,3}$|(?P<verb>.)[不没](?P=verb)",
    _words("为什么 为啥 怎么 如何 哪[个里些儿] 多少 是否 是什么 是谁"),
)
_FOR_NOW = either(
    _words("""
        暂时 先别 先不 先用 先把 这次 这一次 刚才 刚刚 上面 下面 以下 如下 待会 一会 等会 马上 稍等 正在 突然 临时
        这[段行句篇份张]
    """),
    r"(?<!们)[这那]个(?!项目|仓库|服务|团队|产品|系统|月|周|星期)|一下",
)
_REQUESTING = _words("""
    帮 给我 把 写 看 查 改 翻译 解释 总结 生成 运行 继续 再 先 试 列 告诉 介绍 推荐 删 加[个一上] 添加
    修[复改一] 创建 新建 打开 去掉 重[启构命] 换[个一] 做[个一] 来[个一] 讲
""")
_REQUEST = either(rf"(?:请|你|麻烦)?{_REQUESTING}")
_PASSING = either(
    _words("""
        报错 失败 挂了 崩 坏了 卡[住了] 超时了 出错 不通 不了 不来 是空的 返回的 很慢 不上 不开 有问题 不对 不行
        异常 太.{1,3}了 有点 好[累饿困烦冷热] 很[累饿困慢忙烦] [累饿困懂]了 [累饿困烦]死 明白 知道 觉得 感觉 以为
        希望 想[要问请让去]? 需要你 同意 不错 真[好棒] 谢 辛苦 天气 个问题 没[生有找成跑] 猜 不起来 错误 bug 没反应
        还没 还在 又 可以考虑 考虑 应该是 是说 意思 很多 警告 % 不出 个想法 看到 发现 遇到 试了
    """)
)
_TODAY = either(_words("今天 今晚 今早"))
_STANDING = either(
    _words("""
        以后 今后 往后 从现在[开起] 从今 每次 每当 一律 始终 永远 统一 默认 总是(?=用) 务必 禁止 严禁 不许 不准
        不允许 必须 都[要得用按放写走] 一定要 尽量
    """)
)
_FOR_GOOD = either(_words("以后 今后 往后 每次 所有 凡是 从现在"))
_BAN = either(r"[^，我你]{0,8}(?:不要|不得|不能超过|(?<![特分区级识告])别(?![人的]))|周.不")
_ON_OCCASION = either(r"[^，我]{2,12}(?:的时候|时|之前)，?(?:要|请|多|少|先|记得|用|尽量)")
_NOT_A_RULE = either(_words("再说 再聊 放弃 梦想 加油 担心 客气 人生 生活 开心 相信 会越来越 有机会 有空 就这样 算了"))
_REPLIES = _words("回答 回复 答案 解释 语气 说话 表情 emoji 废话 道歉 客套 交流")
_MANNER = either(
    rf"请?(?:[跟和对]我)?{_REPLIES}.{{0,6}}{_words('简[短洁单] 要 别 不要 用 直接 短')}",
    rf"请?(?:用.{{1,3}}[文语]|简[短洁].?)(?:跟我|和我)?{_REPLIES}\W*$",
    rf"请?(?:不要|别|少).{{0,8}}{_REPLIES}",
)
_ABOUT_REPLIES = either(_REPLIES)
_WORK = either(
    _words(r"""
        项目 仓库 代码 服务 数据库 接口 测试 构建 发布 发版 部署 上线 环境 生产 预发 分支 提交 日志 配置 缓存 队列
        集群 前端 后端 端口 版本 团队 小组 公司 部门 客户 文档 监控 告警 备份 密钥 依赖 系统 模块 网关 例会 站会
        周会 评审 值班 负责 缩进 注释 变量 函数 命名 镜像 域名 机房 经理 主管 合并 审核 单位 产品 需求 用户 订单
        支付 迭代 框架 表名 字段 时间戳 证书 权限 工单 pr 新来 [师员监]\W*$ 入职 离职 请假 休假 同事 老板 预算 截止
        流水线 脚本 超时 办公室 staging api ci
    """)
)
_STATE = either(
    _words(r"""
        是 叫 (?<!没)用 (?<!现)在(?![刷跑涨转报等打重加排])(?![\u4e00-\u9fff]{1,4}[上中]\W*$)
        有(?=[：:\d一两三四五六七八九十]) ^我.{0,4}有 一共 共有 工作 上班 读 上.{0,4}[学级] 住 负责 属于 位于 放 存
        跑 部署 运行 监听 依赖 支持 遵循 采用 基于 包括 包含 由 归 走 每 一般 通常 平时 都 只 不[吃喝会能做上发]
        从不 过敏 喜欢 讨厌 爱 岁 来自 养 会说 需要 要求 保留 定 为 管 毕业 从事 习惯 经常 做 当 教 学 得了 患
    """)
)
_CHANGE = either(
    _words("""
        决定 确定 敲定 商定 选[了定用] 改[成为用到名] 换[成到用] 迁[到移] 搬[到去] 切换?到 升级到 弃用 不再
        不用.{1,15}了 停用 下线 接手 离职
    """)
)
_LIKES = _words("喜欢 讨厌 偏好 偏爱 倾向 习惯 爱 受不了")
_LIKING = either(rf"我(?:个人|一直|平时|还是|比较|特别|非常|真的|[很更最也不太])*{_LIKES}(?![你它这那])..")
_MYSELF = either(r"我(?!们)")
_EVENTFUL = either(
    r"了|过|的\W*$|[要将会去]|"
    + _words("参加 出差 结婚 入职 上线 发布 搬 毕业 面试 手术 考试 出生 开始 到期 定在 举行 有个 有一")
)
_MILESTONE = either(_words("结婚 入职 离职 上线 发布 搬 毕业 买了 签了 领养 通过了 参加了 决定"))
_NAMING = either(r"(?:你的名字[是叫]|你就?叫|我就?叫你|给你[起取]个?名字?叫) ?(?P<name>\w{1,12})")
_CALL_ME = either(r"(?:以后|请|你可以|就)*(?:叫我|称呼我) ?(?P<name>\w{1,12}?)(?:就[行好]了?|吧)?\W*$")
_CHARACTER = either(r"你的(?:性格|语气|风格)(?:要|应该)")

_IDLE = re.compile(r"^(?:请|以后|今后|始终|永远|一律|我们的?|咱们的?)+|现在|目前|已经|[了的吧哦啊。！\s]")
_NEGATION = re.compile(r"不要再?|不再|别再?(?![人的名])|禁止|不许|不(?=喜欢|用|吃|喝)")
_LIST = re.compile(r"(?P<topic>.{2,20}?)(?:分别是|包括|[是有：:])+(?P<items>[^、，是有：]{1,20}(?:、[^、，]{1,30})+)$")
_LIST_OWNER = re.compile(r"^(?:团队|小组|组)?(?:一共|共)?(?:有|负责|维护)?(?:[\d两三四五六七八九十]个)?|[，,]")
_PLACE = r"(?:部署在|位于|在|迁移到|迁到|搬到|换到)"
_SINGLE_VALUED = [
    ("住址", re.compile(r"(?P<owner>我)(?:住在|搬到|搬去|定居在?)(?P<value>\w{2,6})")),
    ("名字", re.compile(r"(?P<owner>我)(?:名字[是叫]|叫)(?P<value>\w{1,12})")),
    ("年龄", re.compile(r"(?P<owner>我)(?:今年)?(?P<value>\w{1,3})岁")),
    ("端口", re.compile(r"(?P<owner>.{0,20}?)(?:监听|使用|用)?端口号?(?:是|为|用|改成|改为|换成)?(?P<value>\d+)")),
    ("端口", re.compile(r"(?P<owner>.{0,20}?)(?:监听|使用|用|跑在|改用)(?P<value>\d+)端口")),
    ("区域", re.compile(rf"(?P<owner>.{{1,20}}?){_PLACE}(?P<value>\w{{1,12}}?)(?:区域|区|机房)")),
    (
        "",
        re.compile(
            r"(?P<owner>.{0,20}(?:生日|时区|邮箱|负责人|版本|域名|超时时间))(?:是|改成|改为|换成)(?P<value>[^，]+)"
        ),
    ),
]


def read(text: str, setting: Setting) -> Reading | None:
    visible = speech.unquoted(text)
    if _QUESTION.search(visible) or _FOR_NOW.search(visible) or visible.endswith(("：", ":")):
        return None
    if named := _NAMING.search(visible):
        return Reading("identity", Slot("your name", named["name"].removesuffix("吧").lower()), is_general=True)
    if named := _CALL_ME.match(visible):
        return Reading("preferences", Slot("call me", named["name"].lower()), is_general=True)
    if _CHARACTER.match(visible):
        return Reading("soul", _slot(text), is_general=True)
    if _LIKING.match(visible):
        return Reading("preferences", _slot(text), is_general=True)
    if _is_order(text, visible, setting):
        return Reading("preferences", _slot(text), is_general=bool(_ABOUT_REPLIES.search(visible)))
    if visible.startswith("它"):
        slot = _slot(text)
        return Reading("entities", slot) if slot.updates else None
    head = visible.partition("，")[0]
    if _REQUEST.match(visible) or _PASSING.search(head) or visible.startswith(("你", "他", "她", "这是", "那")):
        return None
    return _statement(text, head, setting)


def _is_order(text: str, visible: str, setting: Setting) -> bool:
    if _NOT_A_RULE.search(visible) or _TODAY.search(visible):
        return False
    if next(instructions_in(text), None) == text:
        return True
    if not setting.is_short or _PASSING.search(visible.partition("，")[0]):
        return False
    is_to_me = _ABOUT_REPLIES.search(visible) or _WORK.search(visible) or _FOR_GOOD.match(visible)
    if _BAN.match(visible) or _ON_OCCASION.match(visible):
        return bool(is_to_me)
    return bool(_MANNER.match(visible) or (_STANDING.search(visible) and is_to_me))


def _statement(text: str, head: str, setting: Setting) -> Reading | None:
    is_personal = bool(_MYSELF.search(head[:12]))
    is_ours = is_personal or "我们" in head or "咱们" in head
    if not is_ours and not (setting.is_short and _WORK.search(head)):
        return None
    is_yearly = re.search("生日|每|今年.{1,3}岁", head)
    if not is_yearly and _EVENTFUL.search(head) and (not _TODAY.search(head) or _MILESTONE.search(head)):
        is_ahead = not re.search(r"了|过|的\W*$", head)
        if day := day_named(head, setting.today, is_ahead=is_ahead):
            return Reading("events", Slot(f"{day} {text}"), is_general=is_personal, happened=day)
    if _TODAY.search(head) or len(head) < 4:
        return None
    is_done = re.search(r"了\W*$|我们?(?:现在)?在[看写改跑试调查等]|我们?(?:要|来|去|先|需要)", head)
    is_lasting = re.search(r"[年月岁]了|养了", head) or _CHANGE.search(head) or (_STATE.search(head) and not is_done)
    if not is_lasting:
        return None
    is_profile = is_personal and head.startswith("我")
    return Reading("profile" if is_profile else "entities", _slot(text), is_general=is_profile)


def _slot(text: str) -> Slot:
    said = _IDLE.sub("", text).rstrip(".")
    if listed := _LIST.match(said):
        items = tuple(filter(None, re.split("、|以及|还有|和", listed["items"])))
        return Slot(f"{_LIST_OWNER.sub('', listed['topic'])} list", "", items)
    if not _NEGATION.search(said):
        for attribute, pattern in _SINGLE_VALUED:
            if filled := pattern.fullmatch(said):
                if filled["owner"] == "它" and attribute:
                    return Slot(said, filled["value"], updates=("区" if attribute == "区域" else attribute,))
                return Slot(filled["owner"] + attribute, filled["value"].lower())
    # With two clauses, a negation belongs to one of them: "用甲，不用乙" must not meet "不用甲，用乙".
    if "，" in said:
        return Slot(said)
    topic, negations = _NEGATION.subn("", said, count=1)
    return Slot(topic.replace("使用", "用"), "no" if negations else "yes")

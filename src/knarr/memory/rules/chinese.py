"""Decides whether a Chinese clause will still be true, and worth knowing, after the conversation.

Chinese marks no tense, so the signs are aspect particles, words of time and scope, and verbs that describe a state.
"""

import re
from datetime import date

from knarr import dates
from knarr.memory import speech
from knarr.memory.instructions import instructions_in
from knarr.memory.patterns import either
from knarr.memory.rules.reading import Reading, Setting, Slot, day_named
from knarr.memory.rules.slots import of_tool


def _words(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_FILLER = _words("""
    另外 还有(?=，) 对了 但是 不过 好的 注意 其实 顺便[说提]一?[下句] [更纠]正一?下? 补充一?[下点句] 提醒一下
    说一下 不对 错了 嗯 哦 说错了 (?:我?之前|我)说过了?(?=，) 提一[句嘴] 提醒你?(?=[，：]) 话说 btw fyi
    (?:大家|我们)?(?:商量|说)好了(?=[，：]) (?:医生|大夫|法务|合规)(?:说|让|嘱咐) 请?记住 记一下 记得(?=，)
    谢谢 你好 不好意思 好消息 备注
""")
FILLERS = either(rf"(?:{_FILLER}[\s,:，：！]*)*")
_ASKING = _words("你?能 你?可以(?!叫) 请?帮 请问 麻烦 给我 有什么 有没有 怎么 你觉得 然后 你?推荐 我?想 该")
BREAKS = either(r"[；;] ?", rf"[，,] ?(?={_ASKING}|[^，,]{{0,40}}[？?吗呢]\W{{0,2}}$)")
OPENINGS = either(r"[，：,] ?")
CONDITION = either("如果|(?<![主只重需])要是|的话(?![题术费])")
# Up to its first comma, a condition is not yet a clause.
UNFINISHED = either(r"(?:(?:如果|要是)[^，,；]*|[^，,；]*(?:的话|的时候|时))(?=[，,])")
UNREAL = either(
    _words("假如 假设 假装 万一 也许 或许 (?<!尽)可能 好像 据说 听说 想象 比如说 开玩笑 估计 说不定 就好了 换我"),
    r"(?:[他她们事板人]|老师|文档[里上]?|网上|朋友)(?:说|写[着道]|觉得|认为|告诉我)",
)
_QUESTION = either(
    r"[?？]\W{0,3}$|[吗呢么]\W{0,3}$|(?P<verb>.)[不没](?P=verb)",
    _words("为什么 为啥 怎么 如何 哪[个里些儿] 多少 是否 是什么 是谁"),
)
_FOR_NOW = either(
    _words("""
        暂时 先别 先不 (?<!优)先用 先把 这次 这一次 刚才 刚刚 上面 下面 以下 如下 待会 一会 等会 马上 稍等
        正在 突然 临时 这[段行句篇份张] 第[一二三][个种](?!孩|工作|周|星期|月) [前后]者
    """),
    r"^[^，]*(?<!们)[这那]个(?!项目|仓库|服务|团队|产品|系统|月|周|星期)",
)
_REQUESTING = _words("""
    帮 等 给我 不用 把 写 看 查 改 翻译 解释 总结 生成 运行 继续 再 先 试 列 告诉 介绍 推荐 删 加[个一上] 添加
    修[复改一] 创建 新建 打开 去掉 重[启构命] 换[个一] 做[个一] 来[个一] 讲
""")
_REQUEST = either(rf"(?:请|你|麻烦)?{_REQUESTING}")
_WORKING = _words(r"访问 连接 登录 启动 打开 编译 运行 用\W*$")
_PASSING = either(
    _words("""
        报错 失败 挂了 崩 坏了 卡[住了] 出错 是空的 返回的 有问题
        不对 不行 异常 太.{1,3}了 有点 明白 知道 觉得 感觉 以为
        希望 想[要问请让去]? 需要你 (?<!经我)(?<!过我)同意 不错 真[好棒] 谢 辛苦 天气
        个.?问题 猜 错误(?!信息|码|提示|处理|日志) bug 还没 还在 又 考虑 应该是 是说
        意思 警告 看到 发现 遇到 一下
    """)
)
# Any predicate can state a fact, unless its form shows an act, a verdict or a state of the moment.
_ONE_ACT = either(
    r"(?<![吃喝受]不)(?<![为除])了|刚(?![满上])|终于|重新|再|一遍|几个|一份|待会|晚点|[去哭]\W*$",
    r"(?P<verb>[看试想等说聊改查问找歇])(?P=verb)|^给|[加写改做换建弄搞]个|点有个",
    r"^[我咱]们?(?:现在)?"
    + _words("[先再来去得就才快正也] 这就 最好 应该 还[是得] 要(?!求) 需要 继续 准备 打算 开始 可以"),
    r"(?<![签报迟得做达])[收看听找拿碰想感遇]到|[看听写做弄搞跑改说记][完好错懂见漏反]|[写做说弄]得",
)
_UNDER_WAY = either(
    r"一直在|在[看写改跑试调查等想找弄忙刷涨转报重加排哭闹开吃喝走洗睡玩听传装](?!\w*的)",
    r"[我现]在[\u4e00-\u9fff]{1,4}[上中]\W*$|现在是.*%|^还有",
    r"疼|头[痛晕]|[累饿困渴烦]|心情|不舒服|[卡热冷气笑吓]死",
)
_FAULT = either(
    r"(?<![吃喝受])不[了过来起动开上到出通下掉定](?![班线])|无法|[闪卡]退|超时\W*$|返回|显示|是[好对错红绿]的",
    r"没(?:[看听懂想找收生跑做弄搞改写说吃睡来去过成事法注明理起]|有?(?:问题|反应|生效|数据|权限|输出|变化|办法))",
    rf"不能{_WORKING}",
)
_ABOUT_THIS_TALK = either(
    r"你|[问让叫发给]我|[啥谁]|^这|[这那][边里样么]|别的|[贴附]在|看[着起上]|[吧呀啦呢着哈]\W*$|^我的.\W*$",
    r"^我们?[也都]?[很挺太真好](?!怕|容易|少|能|擅长|在意|看重|注重)|^我们?不太?[懂理确清记明]",
    r"^我们?[也都不没]*"
    + _words("[问听忘懂看试查] 说的 赞[成同] 反对 记得 怀疑 担心 建议 认为 打赌 期待 好奇 尽量 随便 指的"),
)
_FLEETING = either(*(sign.pattern for sign in (_ONE_ACT, _UNDER_WAY, _FAULT, _ABOUT_THIS_TALK)))
_VERDICT = either(r"[很挺太真]|好[慢卡快难乱]|比较|非常|特别|正常|不[好够一]|有[个些]|[慢卡乱]\W*$")
_TODAY = either(_words("今天 今晚 今早"))
_STANDING = either(
    _words("""
        以后 今后 往后 从现在[开起] 从今 每次 每当 一律 始终 永远 统一 默认 总是(?=用) 务必 禁止 严禁 不许 不准
        不允许 必须 都[要得用按放写走] 一定要 尽量 要先 只能 优先 任何
    """)
)
_FOR_GOOD = either(_words("以后 今后 往后 每次 所有 凡是 从现在"))
_DO_NOT = _words(rf"不要 不得 不能(?!{_WORKING}) 不用[太再] (?<![特分区级识告])别(?![人的])")
_BAN = either(rf"(?:没经?过?我\w\w)?[^，我你]{{0,14}}{_DO_NOT}", "周.不")
_IF = _words("如果 要是 只要 一旦 凡是 但凡 遇到 碰到 涉及")
_WHEN = _words("的时候 的话 (?<![小超同暂临及平工])时(?![间区候]) 之?前(?=[，先要必记请都])")
# Each alternative captures the occasion and what follows it.
_OCCASION = either(
    rf"({_IF}[^，,]{{2,24}}?)(?:[，,] ?|(?=就|先|要|必须|都))(.+)",
    rf"([^，,]{{2,24}}?){_WHEN}[，,]? ?(.+)",
    r"((?:不确定|不知道|不懂|拿不准|[^，,我]{0,8}(?:超过|低于))[^，,]{0,12}?)就(.+)",
)
_THIS_OCCASION = either(_words("方便 可以 不行 有空 还 [这那] 没问题 [你我]们?[是有能] 完 好了 需要的 可能 通过 当初"))
_ORDERING = either(
    r"[你那就都]*(?:[要请多少先用按别给把带只转找走问重拆]|.{1,3}一?点\W*$)",
    r"[你那就都]*" + _words("不[要用能] 记得 尽量 直[接说] 必须 务必 一[定律] 提醒 告诉"),
    r"[^，我会]{1,6}(?:[要按用]|必须|记得|别)",
)
_OUTCOME = either(r"试试|[了吧]\W*$|(?<![开例周站])会(?!议)|没反应")
_CUSTOM = either(
    r"^[^，我]{2,8}记得|^[^，我把]{2,8}(?:按|给).{2,16}(?:来|就[行好])|^[^，我把]{2,16}，(?:不要|别)[^，了]{2,8}$"
)
_NOT_A_RULE = either(_words("再说 再聊 放弃 梦想 加油 担心 客气 人生 生活 开心 相信 会越来越 有机会 有空 就这样 算了"))
_REPLIES = _words(
    "回答 回复 答案 解释 语气 说话 表情 emoji 废话 道歉 客套 交流 套话 示例 举例 引用 叫我 术语 结论 结尾 意见 委婉"
)
_MANNER = either(
    rf"请?(?:[跟和对]我)?{_REPLIES}.{{0,6}}{_words('简[短洁单] 控制 要 别 不要 用 直接 短')}",
    rf"请?(?:用.{{1,3}}[文语]|简[短洁].?)(?:跟我|和我)?{_REPLIES}\W*$",
    rf"请?(?:不要|别|少).{{0,8}}{_REPLIES}",
)
_ABOUT_REPLIES = either(_REPLIES)
_WORK = either(
    _words(r"""
        项目 仓库 代码 服务 数据库 接口 测试 构建 发布 发版 部署 上线 环境 生产 预发 分支 提交 日志 配置 缓存 队列
        集群 前端 后端 端口 版本 团队 小组 公司 部门 客户 文档 监控 告警 备份 密钥 依赖 系统 模块 网关 例会 站会
        周会 评审 值班 负责 缩进 注释 变量 函数 命名 镜像 域名 机房 经理 主管 合并 审核 单位 产品 需求
        markdown 用户 订单 表结构
        支付 迭代 框架 表名 字段 时间戳 证书 权限 工单 pr 新来 [师员监]\W*$ 入职 离职 请假 休假 同事 老板 预算 截止
        流水线 脚本 超时 办公室 staging api ci 任务 灰度 实习生 格式 报销 供应商 封版 搜索 索引 存储 平台 官网 后台
        线上 账号 合同 发票 周报 会议 运维 财务 设计稿 数据 消息 邮件 安卓 ios app 小程序 容器 主干 单测 覆盖率
    """),
    r"^\w{1,4}?[器库仓端组具](?!人)(?=.{3})",
    r"^[小老阿][^，\W]{1,2}(?:[管是在带做]|负责)",
)
_HOME = either(
    r"我(?!们)|本人|坐标|家里|老家|[一两三]个(?:娃|孩子)",
    "^"
    + _words("老[婆公妈爸] 媳妇 [爸妈] [女儿][儿子] 孩子 娃 闺女 [爷奶] 外[公婆] 婆婆 对象 [男女]朋友 房[东租贷] 小区"),
)
_MY_WORK = either("我的?" + _words("代码 程序 脚本 终端 电脑 手机 页面 测试 服务 环境 本地 网"))
_INTERJECTION = either(r"我\w{1,3}\W*")
# Whatever the subject, these say how things are arranged.
_ARRANGED = either(
    _words("每[天周月年晚个季] 隔[周天] 默认 统一 固定 负责 [用选走]的 决定 敲定 定了用 要求"),
    r"^[^，]{2,6}(?:：|[用归由] ?[a-z小老])|^.了.{1,3}年",
)
# Chinese puts the object of a command first too, so a thing at work needs a sign that it is being described.
_DESCRIBED = either(
    r"[是在用从有叫按由归走每都全只不会为管带放存跑：a-z\d]|[一两二三四五六七八九十百千万][个次天点分秒人台年周月]",
    _words("需要 要求 支持 依赖 基于 属于 包[括含] 负责 遵循 保留 监听 位于 一般 通常 默认 统一 固定 平时 经常 从来"),
    r"[姓住爱怕恐晕戴属信养]|没..|色[弱盲]|过敏|[人子病症]\W*$",
)
_CHANGE = either(
    _words("""
        (?<![没不])决定 (?<![没不太])确定 敲定 商定 选[了定用] [涨降]到 报到 入职
        休.{0,2}假 改[成为用到名] 换[成到用] 迁[到移] 搬[到去] 切换?到 升级到 弃用 不再
        不用.{1,15}了 停用 下线 接手 离职 (?<![搞锁绑])定了 定[在为] 戒 (?:已经|早就)不 [年月岁]了
        了.{1,3}年 外包 交给 满.{1,2}岁 养了 嫁 退休 怀孕 确诊 转[行岗] 升[职任]
        得了 我[二三四五六七八九]十.?了 不[吃喝抽住做].{1,8}了 考[上到过] 辞职 结婚 离婚 毕业
    """)
)
_LIKES = _words("喜欢 讨厌 偏好 偏爱 倾向 习惯 爱 受不了")
_LIKING = either(rf"我(?:个人|一直|平时|还是|比较|特别|非常|真的|[很更最也不太])*{_LIKES}(?![你它这那])..")
_CALENDAR = either(r"\d[号日].{2}|^(?:上个?月|去年).{3}|下个?(?:周|星期|礼拜|月)(?!.*[见聊吧]).{3}")
_NO_EVENT = either(r"生日|每|今年.{1,3}岁|再|[见吧]\W*$|没|[累困忙]")
_MILESTONE = either(_words("结婚 入职 离职 上线 发布 搬 毕业 买了 签了 领养 通过了 参加了 决定"))
_NAMING = either(r"(?:你的名字[是叫]|你就?叫|我就?叫你|给你[起取]个?名字?叫) ?(?P<name>\w{1,12})")
_CALL_ME = either(r"(?:以后|请|你可以|就)*(?:叫我|称呼我) ?(?P<name>\w{1,12}?)(?:就[行好]了?|吧)?\W*$")
_CHARACTER = either(r"你的(?:性格|语气|风格)(?:要|应该)")

_IDLE = re.compile(r"^(?:请|以后|今后|始终|永远|一律|我们的?|咱们的?)+|现在|目前|已经|[了的吧哦啊。！\s]")
_NEGATION = re.compile(r"不要再?|不再|别再?(?![人的名])|禁止|不许|不(?=喜欢|用|吃|喝)")
_LIST = re.compile(r"(?P<topic>.{2,20}?)(?:分别是|包括|[是有：:])+(?P<items>[^、，是有：]{1,20}(?:、[^、，]{1,30})+)$")
_LIST_OWNER = re.compile(r"^(?:团队|小组|组)?(?:一共|共)?(?:有|负责|维护)?(?:[\d两三四五六七八九十]个)?|[，,]")
_USES = re.compile(r"(?P<user>[^不别，]{1,20}?)(?P<ended>不再)?(?:[改使]?用是?|[换改][成到])(?P<tool>[A-Za-z]+)")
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
    if setting.is_short and _is_conditional_rule(visible):
        return Reading("preferences", _slot(text), is_general=not _WORK.search(visible))
    if CONDITION.search(visible):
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


def _is_conditional_rule(visible: str) -> bool:
    """The occasion must be one that comes again, and what follows an order, not an outcome."""
    parts = _OCCASION.fullmatch(visible)
    if not parts or _TODAY.search(visible) or _NOT_A_RULE.search(visible):
        return False
    when, then = filter(None, parts.groups())
    return bool(_ORDERING.match(then)) and not _THIS_OCCASION.search(when) and not _OUTCOME.search(then)


def _is_order(text: str, visible: str, setting: Setting) -> bool:
    if _NOT_A_RULE.search(visible) or _TODAY.search(visible):
        return False
    if next(instructions_in(text), None) == text:
        return True
    if not setting.is_short or _PASSING.search(visible.partition("，")[0]):
        return False
    is_to_me = _ABOUT_REPLIES.search(visible) or _WORK.search(visible) or _FOR_GOOD.match(visible)
    if _BAN.match(visible) or _CUSTOM.search(visible):
        return bool(is_to_me)
    return bool(_MANNER.match(visible) or (_STANDING.search(visible) and is_to_me))


def _statement(text: str, head: str, setting: Setting) -> Reading | None:
    is_personal = bool(_HOME.search(head[:12]))
    is_profile = bool(_HOME.match(head))
    is_ours = is_personal or "我们" in head or "咱" in head
    is_known = is_ours or (
        setting.is_short and bool(setting.is_announced or _WORK.search(head) or _ARRANGED.search(head))
    )
    if (is_known or (setting.is_short and _CALENDAR.search(head))) and (day := _day_of(head, setting)):
        # "预发环境上周迁到西区了" has a date, but must still replace the old region.
        when = dates.periods(head, setting.today)[0]
        change = _slot(text[: when.start] + text[when.end :])
        if _CHANGE.search(head) and change.value not in ("yes", "no", ""):
            return Reading("profile" if is_profile else "entities", change, is_profile, day)
        return Reading("events", Slot(f"{day} {text}"), is_general=is_personal, happened=day)
    if not is_known or _TODAY.search(head) or len(head.strip("。！!.")) < 3:
        return None
    is_verdict = _VERDICT.search(head) and (not is_personal or _MY_WORK.match(head))
    needs_a_sign = not is_personal or _MY_WORK.match(head) or _INTERJECTION.fullmatch(head)
    is_described = not needs_a_sign or _DESCRIBED.search(head)
    if not _CHANGE.search(head) and (is_verdict or not is_described or _FLEETING.search(head)):
        return None
    return Reading("profile" if is_profile else "entities", _slot(text), is_general=is_profile)


def _day_of(head: str, setting: Setting) -> date | None:
    if _NO_EVENT.search(head) or (_TODAY.search(head) and not _MILESTONE.search(head)):
        return None
    return day_named(head, setting.today, is_ahead=not re.search(r"了|过|的\W*$|昨|前天|上个?[周月]|去年", head))


def _slot(text: str) -> Slot:
    said = _IDLE.sub("", text).rstrip(".")
    if listed := _LIST.match(said):
        items = tuple(filter(None, re.split("、|以及|还有|和", listed["items"])))
        return Slot(f"{_LIST_OWNER.sub('', listed['topic'])} list", "", items)
    used = _USES.fullmatch(said)
    if used and (slot := of_tool(used["user"], used["tool"].lower(), is_given_up=bool(used["ended"]))):
        return slot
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
